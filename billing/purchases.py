"""Callback, webhook and polling all end in `record`. News may come twice, late, or in any order."""

import secrets
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db.models import Q
from django.utils import timezone

from billing import ledger, razorpay, refunds
from billing.gate import money
from billing.models import Account, Flag, Lot, Pack, Purchase, RazorpayTask
from billing.tasks import noting_errors

SOONEST_POLL = timedelta(seconds=15)
LATEST_POLL = timedelta(days=1)
POLL_AFTER_OUTAGE = timedelta(minutes=1)


def begin(account: Account, pack: Pack, email: str, callback_url: str, return_to: str) -> Purchase:
    reference = secrets.token_hex(16)
    description = f"GSTExtract: {pack.credits} credits"
    with noting_errors(RazorpayTask.Name.MAKE_LINK):
        link_id, link_url = razorpay.create_link(pack.price, reference, description, email, callback_url)
    return Purchase.objects.create(
        account=account,
        reference=reference,
        name=pack.name,
        credits=pack.credits,
        price=pack.price,
        valid_days=pack.valid_days,
        link_id=link_id,
        link_url=link_url,
        return_to=return_to,
        poll_at=timezone.now() + SOONEST_POLL,
    )


def record(link: dict[str, Any], payment_id: str = "") -> None:
    """`link` is Razorpay's own account of it: fetched, or from a signed webhook."""
    captured = (payment["payment_id"] for payment in link.get("payments") or [] if payment.get("status") != "failed")
    payment_id = payment_id or next(captured, "")
    with money():
        purchase = Purchase.objects.filter(link_id=link["id"], amount_paid=None).first()
        if purchase is None:  # not ours, or its payment is recorded already
            return
        if link.get("status") in ("expired", "cancelled") and purchase.state == Purchase.State.OPEN:
            purchase.state = Purchase.State.CLOSED
            purchase.save()
        elif link.get("status") == "paid" and payment_id and isinstance(link.get("amount_paid"), int):
            settle(purchase, payment_id, link["amount_paid"], link.get("currency", "INR"))


def settle(purchase: Purchase, payment_id: str, amount_paid: int, currency: str) -> None:
    """Every payment ends in credits or in a flag."""
    purchase.amount_paid = amount_paid
    if Purchase.objects.filter(payment_id=payment_id).exists():  # one payment buys one pack
        flag(purchase, Purchase.State.MISMATCH, Flag.Kind.WRONG_AMOUNT)
        return
    purchase.payment_id = payment_id
    if purchase.account.is_deleted:
        flag(purchase, Purchase.State.NO_ACCOUNT, Flag.Kind.NO_ACCOUNT)
    elif amount_paid != purchase.price or currency != "INR":
        flag(purchase, Purchase.State.MISMATCH, Flag.Kind.WRONG_AMOUNT)
    else:
        deliver(purchase)


def flag(purchase: Purchase, state: str, kind: str) -> None:
    purchase.state = state
    purchase.save()
    if not purchase.flags.exists():
        purchase.flags.create(kind=kind, account=purchase.account)


def deliver(purchase: Purchase) -> None:
    purchase.state = Purchase.State.PAID
    purchase.lot = ledger.grant(
        purchase.account,
        purchase.credits,
        Lot.Kind.PURCHASE,
        valid_days=purchase.valid_days,
        key=f"payment:{purchase.payment_id}",
        label=f"Purchase: {purchase.name}",
    )
    purchase.save()
    refunds.take_back_share(purchase)  # a refund can be heard of before its payment


def ask_about(purchase: Purchase, payment_id: str = "") -> None:
    """For a buyer who is waiting. If Razorpay does not answer, polling asks again."""
    with suppress(razorpay.Unavailable), noting_errors(RazorpayTask.Name.CHECK_LINK):
        record(razorpay.fetch_link(purchase.link_id), payment_id)


def cancel_links_soon(account: Account) -> None:
    """For an account that is being deleted. Polling does the cancelling, outside the caller's transaction."""
    account.purchases.filter(state=Purchase.State.OPEN).update(poll_at=timezone.now())


def check_link(purchase: Purchase) -> None:
    """Learns what became of the link, and cancels it if it should no longer be paid."""
    record(razorpay.fetch_link(purchase.link_id))
    purchase.refresh_from_db()
    overdue = timezone.now() - purchase.created_at > razorpay.LINK_LIFETIME  # version 0.1.0 set no expiry
    if purchase.state == Purchase.State.OPEN and (purchase.account.is_deleted or overdue):
        record(razorpay.cancel_link(purchase.link_id))


def poll_links() -> None:
    """An older link is asked about less often."""
    now = timezone.now()
    # Version 0.1.0 flagged a wrong amount without keeping the payment's id or amount.
    unknown = Q(state=Purchase.State.OPEN) | Q(state=Purchase.State.MISMATCH, amount_paid=None)
    for purchase in Purchase.objects.filter(unknown, poll_at__lte=now).order_by("poll_at")[:20]:
        wait = min(max(SOONEST_POLL, (now - purchase.created_at) / 4), LATEST_POLL)
        this_one = Purchase.objects.filter(pk=purchase.pk)
        if not this_one.filter(poll_at=purchase.poll_at).update(poll_at=now + wait):
            continue  # another process has it
        try:
            with noting_errors(RazorpayTask.Name.CHECK_LINK):
                check_link(purchase)
        except razorpay.Refused:
            continue
        except razorpay.Unavailable:
            this_one.update(poll_at=now + min(wait, POLL_AFTER_OUTAGE))
            return  # each of the others would wait out a timeout too


def poll_razorpay() -> None:
    """Catches the payments, refunds and chargebacks whose webhook never came."""
    if razorpay.is_set_up():
        poll_links()
        refunds.poll()
