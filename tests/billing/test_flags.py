"""Staff trace and clear flagged payments."""

import pytest

from billing.gate import money
from billing.holds import release
from billing.models import Flag
from billing.payers import Credits
from tests.billing.payments import paid, poll, refund
from tests.helpers import check
from tests.numbers import numbers
from tests.staff import staff_who_may

FLAGS = "/admin/billing/flag/"


@pytest.fixture
def staff(transactional_db):
    return staff_who_may("staff@example.com", "view_entry", "view_purchase", "change_purchase")


def clear(staff, reason):
    chosen = list(Flag.objects.values_list("pk", flat=True))
    return staff.post(FLAGS, {"action": "clear", "_selected_action": chosen, "once": "form", "reason": reason})


def test_a_wrong_amount_is_traced_from_its_payment_id(buyer, razorpay, client, staff):
    paid(client, razorpay.pay("plink_1", amount=12_300))
    refund(client, "rfnd_1", 4_500)
    [flag] = staff.get(FLAGS, {"q": "pay_1"}).context["cl"].result_list
    page = staff.get(f"{FLAGS}{flag.pk}/change/").text
    facts = ["pay_1", "₹300", "₹123", buyer.user.email, "rfnd_1", "₹45"]
    assert [fact for fact in facts if fact not in page] == []
    assert "rfnd_1" in staff.get(f"/admin/billing/purchase/{flag.purchase_id}/change/").text


def test_clearing_needs_a_permission_and_a_reason_and_is_recorded_once(buyer, razorpay, client, staff):
    link = razorpay.pay("plink_1", amount=100)
    paid(client, link)
    clear(staff_who_may("viewer@example.com", "view_purchase"), "Not allowed")
    assert "This field is required" in clear(staff, "").text
    assert "wrong amount" in staff.get("/admin/overview/").text

    clear(staff, "Refunded by hand")
    clear(staff, "Sent twice")
    paid(client, link)
    poll()
    flag = Flag.objects.get()
    assert (flag.cleared_by, flag.reason) == (staff.account, "Refunded by hand")
    assert "wrong amount" not in staff.get("/admin/overview/").text


def test_a_later_refund_of_spent_credits_raises_a_new_flag(buyer, razorpay, registry, client, staff):
    paid(client, razorpay.pay("plink_1"))
    check(buyer, numbers(20))
    refund(client, "rfnd_1", 27_000)
    flag = Flag.objects.get()
    assert (flag.credits, flag.purchase.payment_id, flag.lot) == (10, "pay_1", flag.purchase.lot)
    clear(staff, "Goodwill")
    assert "already spent" not in staff.get("/admin/overview/").text
    refund(client, "rfnd_2", 900)
    assert "3 credits refunded or taken back, but already spent" in staff.get("/admin/overview/").text


def test_credits_that_were_only_on_hold_leave_no_flag(buyer, razorpay, client):
    paid(client, razorpay.pay("plink_1"))
    with money():
        held = Credits(buyer.account.pk).reserve(3, "a run")
    refund(client, "rfnd_1", 30_000)
    with money():
        release(held)
    assert not Flag.objects.exists()
