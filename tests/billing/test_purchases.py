from datetime import timedelta

import pytest
from django.utils import timezone

from billing import purchases
from billing import razorpay as gateway
from billing.gate import money
from billing.holds import release
from billing.models import Lot, Pack, Purchase
from billing.payers import Credits
from tests.fakes.razorpay import deliver
from tests.helpers import balance, check, member, paste
from tests.numbers import numbers
from verify.engine import audit


@pytest.fixture
def buyer(razorpay):
    user = member()
    user.pack = Pack.objects.create(name="Starter", credits=100, price=30_000, valid_days=90)
    assert user.post("/buy/", {"pack": user.pack.pk})["Location"] == f"{razorpay.url}/pay/plink_1"
    yield user
    assert audit.mismatches() == {}


def paid(client, link, **options):
    return deliver(client, "payment_link.paid", payment_link=link, payment={"id": "pay_1"}, **options)


def refund(client, name, amount):
    assert (
        deliver(client, "refund.processed", refund={"id": name, "payment_id": "pay_1", "amount": amount}).status_code
        == 200
    )


def poll():
    Purchase.objects.update(poll_at=timezone.now())
    purchases.poll_open_links()


def test_the_published_signature(settings):
    settings.RAZORPAY_SECRET = "made-up"
    query = dict(
        zip((f"razorpay_{name}" for name in gateway.SIGNED), ("plink_A", "ref1", "paid", "pay_B"), strict=True)
    )
    assert gateway.callback_is_signed(
        query | {"razorpay_signature": "df445931852eff55bcdc1cea7096d175cb3b39ac6b8e6fe8d467328fc120c69e"}
    )


@pytest.mark.parametrize("order", ["cwp", "wpc", "pcw"])
def test_callback_webhook_and_polling_end_in_one_grant(buyer, razorpay, client, order):
    link = razorpay.pay("plink_1")
    steps = {"c": lambda: buyer.get(razorpay.callback(link)), "w": lambda: paid(client, link), "p": poll}
    for step in order * 2:
        steps[step]()
        assert balance(buyer) == 100
    assert Lot.objects.get().expires_at > timezone.now() + timedelta(89)


def test_forged_notifications_grant_nothing(buyer, razorpay, client, settings):
    link = razorpay.links["plink_1"] | {"status": "paid", "amount_paid": 30_000}
    assert buyer.get(razorpay.callback(link, secret="guess")).status_code == 400
    assert buyer.get("/buy/return/", {"razorpay_signature": "é"}).status_code == 400
    assert paid(client, link, secret="guess").status_code == 400
    assert "not confirmed" in buyer.get(razorpay.callback(link), follow=True).text
    settings.RAZORPAY_WEBHOOK_SECRET = ""
    assert paid(client, link, secret="").status_code == 400
    poll()
    assert balance(buyer) == 0


def test_a_wrong_amount_grants_nothing_and_is_flagged(buyer, razorpay, client):
    link = razorpay.pay("plink_1", amount=100)
    assert paid(client, link).status_code == 200
    assert "differs from the price" in buyer.get(razorpay.callback(link), follow=True).text
    staff = member("staff@example.com", is_staff=True, is_superuser=True)
    assert balance(buyer) == 0 and "1 payment of the wrong amount" in staff.get("/admin/overview/").text


def test_events_about_other_things_are_acknowledged(buyer, client):
    assert paid(client, {"id": "plink_other", "status": "paid"}).status_code == 200
    assert deliver(client, "order.paid").status_code == 200


def test_refunds_take_back_their_share_once_in_any_order(buyer, razorpay, client):
    refund(client, "rfnd_1", 10_000)
    paid(client, razorpay.pay("plink_1"))
    refund(client, "rfnd_1", 10_000)
    assert balance(buyer) == 66
    refund(client, "rfnd_2", 20_000)
    assert (balance(buyer), Lot.objects.get().owed) == (0, 0)


def test_spent_credits_are_flagged_and_held_ones_follow_the_refund(buyer, razorpay, registry, client):
    paid(client, razorpay.pay("plink_1"))
    check(buyer, numbers(7))
    with money():
        held = Credits(buyer.account.pk).reserve(3, "a run")
    refund(client, "rfnd_1", 30_000)
    with money():
        release(held)
    assert (balance(buyer), Lot.objects.get().owed) == (0, 7)
    staff = member("staff@example.com", is_staff=True, is_superuser=True)
    assert "7 credits refunded or taken back, but already spent" in staff.get("/admin/overview/").text


def test_the_buyer_lands_back_on_the_run(buyer, razorpay):
    run = paste(buyer, ["NA"])
    buyer.post(f"/buy/?run={run.key}", {"pack": buyer.pack.pk})
    assert buyer.get(razorpay.callback(razorpay.pay("plink_2")))["Location"] == run.get_absolute_url()


def test_an_expired_link_is_closed_and_an_outage_is_said(buyer, razorpay):
    razorpay.down = True
    poll()
    assert "nothing was charged" in buyer.post("/buy/", {"pack": buyer.pack.pk}).text
    razorpay.down, razorpay.links["plink_1"]["status"] = False, "expired"
    poll()
    assert Purchase.objects.get().state == "closed"


def test_with_no_keys_there_is_no_checkout(owner):
    pack = Pack.objects.create(name="Starter", credits=100, price=30_000)
    assert "Ask the operator" in owner.get("/buy/").text
    assert owner.post("/buy/", {"pack": pack.pk}).status_code == 404
