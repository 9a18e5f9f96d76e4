"""The calls to Razorpay."""

import time

import pytest

from billing import razorpay as gateway


def make_link():
    link_id, _ = gateway.create_link(100, "ref", "A test", "buyer@example.com", "https://gst.example.com/")
    return link_id


def test_a_link_expires_after_a_day(razorpay):
    link = razorpay.links[make_link()]
    assert link["expire_by"] == pytest.approx(time.time() + 24 * 3600, abs=60)


def test_a_link_is_cancelled_once(razorpay):
    link_id = make_link()
    assert gateway.cancel_link(link_id)["status"] == "cancelled"
    with pytest.raises(gateway.Refused, match="HTTP 400: A link that is cancelled cannot be cancelled"):
        gateway.cancel_link(link_id)


def test_a_refusal_keeps_razorpay_s_words_on_one_line(razorpay):
    razorpay.refusal = "Live mode is\ndisabled\x00"
    with pytest.raises(gateway.Refused, match=r"^HTTP 400: Live mode is disabled$"):
        make_link()


@pytest.mark.parametrize("reply", [(503, {}), (429, {"error": "slow down"}), (502, "<html>"), (200, []), (200, {})])
def test_an_outage_is_not_a_refusal(razorpay, reply):
    razorpay.respond = lambda *request: reply
    with pytest.raises(gateway.Unavailable) as caught:
        make_link()
    assert not isinstance(caught.value, gateway.Refused)
