from datetime import timedelta

import pytest
from django.utils import timezone
from freezegun import freeze_time

from billing import purchases
from billing import razorpay as gateway
from billing.gate import money
from billing.holds import release
from billing.models import Flag, Lot, Pack, Purchase
from billing.payers import Credits
from tests.billing.payments import paid, poll, refund
from tests.fakes.razorpay import deliver
from tests.helpers import PASSWORD, balance, check, member, paste
from tests.numbers import numbers
from verify.models import Run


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


def test_a_buyer_who_returns_signed_out_is_told_and_signs_in_to_the_run(buyer, razorpay, client):
    run = paste(buyer, ["NA"])
    buyer.post(f"/buy/?run={run.key}", {"pack": buyer.pack.pk})
    page = client.get(razorpay.callback(razorpay.pay("plink_2")), follow=True)
    assert page.status_code == 200 and "100 credits added. Sign in" in page.text
    signed_in = client.post(page.redirect_chain[-1][0], {"login": buyer.user.email, "password": PASSWORD})
    assert signed_in["Location"] == run.get_absolute_url()


def test_a_return_in_another_user_s_browser_says_so_and_names_no_buyer(buyer, razorpay, stranger):
    page = stranger.get(razorpay.callback(razorpay.pay("plink_1")))
    assert "100 credits added" in page.text and "not the account that started" in page.text
    assert buyer.user.email not in page.text
    signed_out = stranger.post("/accounts/logout/", {"next": page.context["sign_in_url"]})
    assert signed_out["Location"] == "/accounts/login/?next=%2Fdashboard%2F"


def test_a_buyer_whose_run_is_gone_lands_on_the_dashboard(buyer, razorpay):
    run = paste(buyer, ["NA"])
    buyer.post(f"/buy/?run={run.key}", {"pack": buyer.pack.pk})
    Run.objects.all().delete()
    assert buyer.get(razorpay.callback(razorpay.pay("plink_2")))["Location"] == "/dashboard/"


def test_deleting_an_account_cancels_its_links_when_razorpay_is_back(buyer, razorpay):
    with freeze_time(timezone.now() + timedelta(hours=8)) as clock:
        purchases.poll_razorpay()  # the next poll is now two hours away
        razorpay.down = True
        buyer.post("/accounts/delete/", {"password": PASSWORD})
        purchases.poll_razorpay()
        assert razorpay.links["plink_1"]["status"] == "created"
        razorpay.down = False
        clock.tick(61)
        purchases.poll_razorpay()
    assert razorpay.links["plink_1"]["status"] == "cancelled"
    assert Purchase.objects.get().state == "closed"


def test_a_link_that_razorpay_has_not_expired_is_cancelled_after_a_day(buyer, razorpay):
    poll()
    assert razorpay.links["plink_1"]["status"] == "created"
    Purchase.objects.update(created_at=timezone.now() - timedelta(hours=25))
    poll()
    assert razorpay.links["plink_1"]["status"] == "cancelled"


@pytest.mark.parametrize("first", ["callback", "webhook", "polling"])
def test_a_payment_for_a_deleted_account_is_flagged_and_grants_nothing(buyer, razorpay, client, first):
    buyer.post("/accounts/delete/", {"password": PASSWORD})
    link = razorpay.pay("plink_1")
    if first == "webhook":
        paid(client, link)
    elif first == "polling":
        poll()
    page = client.get(razorpay.callback(link))
    assert "has been deleted" in page.text and "pay_1" in page.text and "credits added" not in page.text
    assert not Lot.objects.exists()
    assert Flag.objects.get().purchase.payment_id == "pay_1"
    staff = member("staff@example.com", is_staff=True, is_superuser=True)
    assert "1 payment for a deleted account" in staff.get("/admin/overview/").text


def test_one_payment_buys_one_pack(buyer, razorpay, client):
    buyer.post("/buy/", {"pack": buyer.pack.pk})
    paid(client, razorpay.pay("plink_1"))
    paid(client, razorpay.pay("plink_2"))
    assert balance(buyer) == 100
    assert Flag.objects.get().purchase.link_id == "plink_2"


def test_a_refusal_reaches_the_log_and_staff_and_promises_the_buyer_nothing(buyer, razorpay, caplog):
    staff = member("staff@example.com", is_staff=True, is_superuser=True)
    razorpay.refusal = "Live mode is disabled"
    page = buyer.post("/buy/", {"pack": buyer.pack.pk}).text
    assert "nothing was charged" in page and "Try again" not in page
    assert "Live mode is disabled" in caplog.text
    assert "Live mode is disabled" in staff.get("/admin/overview/").text
    razorpay.refusal = ""
    buyer.post("/buy/", {"pack": buyer.pack.pk})
    assert "Live mode is disabled" not in staff.get("/admin/overview/").text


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
