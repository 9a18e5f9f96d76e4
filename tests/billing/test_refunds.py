"""Chargebacks, and refunds whose webhook never came."""

from datetime import timedelta

import pytest
from django.utils import timezone
from freezegun import freeze_time

from billing import purchases
from billing.models import Entry, RazorpayTask
from tests.billing.payments import paid, poll, refund
from tests.fakes.razorpay import deliver
from tests.helpers import balance


@pytest.fixture
def payer(buyer, razorpay, client):
    paid(client, razorpay.pay("plink_1"))
    return buyer


def test_a_lost_chargeback_takes_the_credits_back_once(payer, razorpay, client):
    dispute = razorpay.add("disputes", "pay_1", 15_000, "lost")
    deliver(client, "payment.dispute.created", dispute=dispute)
    assert balance(payer) == 100
    for _ in range(2):
        deliver(client, "payment.dispute.lost", dispute=dispute)
        assert balance(payer) == 50
        poll()
    assert Entry.objects.latest("pk").reason == "Chargeback of payment pay_1"


@pytest.mark.parametrize(
    ("name", "undecided", "paid_back"),
    [("refunds", "pending", "processed"), ("disputes", "under_review", "lost"), ("disputes", "won", "lost")],
)
def test_polling_learns_of_one_that_is_decided_months_later(payer, razorpay, name, undecided, paid_back):
    item = razorpay.add(name, "pay_1", 30_000, undecided)
    with freeze_time(timezone.now()) as clock:
        for _ in range(3):
            clock.tick(timedelta(20))
            purchases.poll_razorpay()
        assert balance(payer) == 100
        item["status"] = paid_back
        purchases.poll_razorpay()
        assert balance(payer) == 100  # not due yet
        clock.tick(timedelta(minutes=10))
        purchases.poll_razorpay()
        assert balance(payer) == 0


def test_only_money_that_went_back_takes_credits(payer, razorpay):
    razorpay.add("refunds", "pay_1", 30_000, "failed")
    razorpay.add("disputes", "pay_1", 30_000, "closed")
    razorpay.add("refunds", "pay_of_another_shop", 30_000, "processed")
    poll()
    assert balance(payer) == 100


def test_polling_reads_every_page_and_agrees_with_the_webhook(payer, razorpay, client):
    for _ in range(200):
        razorpay.add("refunds", "pay_1", 75, "processed")
    refund(client, "refunds_7", 75)
    poll()
    assert balance(payer) == 50


def test_a_long_outage_loses_no_refund(payer, razorpay):
    poll()
    razorpay.add("refunds", "pay_1", 30_000, "processed")
    with freeze_time(timezone.now() + timedelta(9)):
        razorpay.down = True
        poll()
        assert RazorpayTask.objects.get(name="list_refunds").error == "HTTP 503"
        razorpay.down = False
        poll()
        assert balance(payer) == 0


@pytest.mark.parametrize("items", [[{"id": "no more"}], None, "the same page"])
def test_a_list_that_makes_no_sense_is_an_error(payer, razorpay, items):
    if items == "the same page":
        items = [razorpay.add("refunds", "pay_1", 1, "failed")] * 100
    razorpay.page = lambda *request: (200, {"items": items})
    poll()
    task = RazorpayTask.objects.get(name="list_refunds")
    assert task.error and task.decided_until is None


def test_a_return_opened_after_a_refund_does_not_say_that_credits_were_added(payer, razorpay, client):
    refund(client, "rfnd_1", 30_000)
    page = payer.get(razorpay.callback(razorpay.links["plink_1"]), follow=True).text
    assert "100 went back with a refund" in page and "credits added" not in page


@pytest.mark.parametrize(
    ("refunds", "chargebacks", "said"),
    [(0, 1, "a chargeback."), (2, 0, "2 refunds."), (1, 1, "a refund and a chargeback.")],
)
def test_a_return_says_how_the_money_went_back(payer, razorpay, refunds, chargebacks, said):
    for _ in range(refunds):
        razorpay.add("refunds", "pay_1", 3_000, "processed")
    for _ in range(chargebacks):
        razorpay.add("disputes", "pay_1", 3_000, "lost")
    poll()
    page = payer.get(razorpay.callback(razorpay.links["plink_1"]), follow=True).text
    assert f"went back with {said}" in page
