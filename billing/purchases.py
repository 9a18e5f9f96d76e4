"""Callback, webhook and polling all end in `record`. News may come twice, late, or in any order."""

import logging
import secrets
from datetime import timedelta
from typing import Any

from django.utils import timezone

from billing import ledger, razorpay
from billing.gate import money
from billing.models import Account, Lot, Pack, Purchase, Refund

log = logging.getLogger(__name__)
SOONEST_POLL, LATEST_POLL = timedelta(seconds=15), timedelta(1)


def begin(account: Account, pack: Pack, email: str, callback_url: str, return_to: str) -> Purchase:
    terms = {"account": account, "name": pack.name, "credits": pack.credits, "price": pack.price}
    terms |= {"valid_days": pack.valid_days, "return_to": return_to}
    reference = secrets.token_hex(16)
    description = f"GSTExtract: {pack.credits} credits"
    link_id, link_url = razorpay.create_link(pack.price, reference, description, email, callback_url)
    return Purchase.objects.create(
        reference=reference, link_id=link_id, link_url=link_url, poll_at=timezone.now() + SOONEST_POLL, **terms
    )


def record(link: dict[str, Any], payment_id: str = "") -> None:
    """`link` is Razorpay's own account of it: fetched, or from a signed webhook."""
    captured = (payment["payment_id"] for payment in link.get("payments") or [] if payment.get("status") != "failed")
    payment_id = payment_id or next(captured, "")
    with money():
        purchase = Purchase.objects.filter(link_id=link["id"]).exclude(state=Purchase.State.PAID).first()
        if purchase is None:
            return
        if link.get("status") in ("expired", "cancelled") and purchase.state == Purchase.State.OPEN:
            purchase.state = Purchase.State.CLOSED
        elif link.get("status") == "paid" and payment_id:
            deliver(purchase, payment_id, (link.get("amount_paid"), link.get("currency", "INR")))
        purchase.save()


def deliver(purchase: Purchase, payment_id: str, paid: tuple[Any, Any]) -> None:
    if paid == (purchase.price, "INR"):
        terms = {"key": f"payment:{payment_id}", "label": f"Purchase: {purchase.name}"}
        lot = ledger.grant(
            purchase.account, purchase.credits, Lot.Kind.PURCHASE, valid_days=purchase.valid_days, **terms
        )
        if lot:
            purchase.state, purchase.lot, purchase.payment_id = Purchase.State.PAID, lot, payment_id
            reverse_refunded(purchase)
            return
    purchase.state = Purchase.State.MISMATCH


def record_refund(refund_id: str, payment_id: str, amount: int) -> None:
    with money():
        Refund.objects.get_or_create(refund_id=refund_id, defaults={"payment_id": payment_id, "amount": amount})
        if purchase := Purchase.objects.filter(payment_id=payment_id).first():
            reverse_refunded(purchase)
            purchase.save()


def reverse_refunded(purchase: Purchase) -> None:
    """Works from the sum of the refunds, so that many small ones round only once."""
    refunded = ledger.total(Refund.objects.filter(payment_id=purchase.payment_id), "amount")
    share = min(purchase.credits, -(-purchase.credits * refunded // purchase.price))
    if purchase.lot_id and share > purchase.reversed:
        reason = f"Refund of payment {purchase.payment_id}"
        ledger.take_back(
            purchase.lot_id, share - purchase.reversed, actor="Razorpay", reason=reason, even_if_spent=True
        )
        purchase.reversed = share


def ask_about(purchase: Purchase, payment_id: str = "") -> None:
    try:
        record(razorpay.fetch_link(purchase.link_id), payment_id)
    except razorpay.Unavailable as error:
        log.warning("Razorpay could not be asked about a link: %s", error)


def poll_open_links() -> None:
    """Catches payments whose callback and webhook never came. An older link is asked about less often."""
    now = timezone.now()
    due = Purchase.objects.filter(state=Purchase.State.OPEN, poll_at__lte=now).order_by("poll_at")
    for purchase in due[:20] if razorpay.is_set_up() else ():
        wait = min(max(SOONEST_POLL, (now - purchase.created_at) / 4), LATEST_POLL)
        if Purchase.objects.filter(pk=purchase.pk, poll_at=purchase.poll_at).update(poll_at=now + wait):
            ask_about(purchase)
