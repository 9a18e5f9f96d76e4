"""Money that went back to a buyer, by a refund or a lost chargeback, takes its share of the credits with it."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.utils import timezone

from billing import ledger, razorpay
from billing.gate import money
from billing.models import Purchase, RazorpayTask, Refund
from billing.tasks import noting_errors

POLL_EVERY = timedelta(minutes=10)
OVERLAP = timedelta(days=1)  # Razorpay's clock is not ours, and its lists may lag


class Feed(NamedTuple):
    """One of Razorpay's lists, and what its items' statuses mean."""

    task: RazorpayTask.Name
    path: str
    kind: Refund.Kind
    paid_back: str
    dropped: str


FEEDS = [
    Feed(RazorpayTask.Name.LIST_REFUNDS, "refunds", Refund.Kind.REFUND, paid_back="processed", dropped="failed"),
    # A dispute that was won is not dropped: the buyer's bank can challenge it again.
    Feed(RazorpayTask.Name.LIST_DISPUTES, "disputes", Refund.Kind.CHARGEBACK, paid_back="lost", dropped="closed"),
]


def record(refund_id: str, payment_id: str, amount: int, kind: str = Refund.Kind.REFUND) -> None:
    with money():
        terms = {"payment_id": payment_id, "amount": amount, "kind": kind}
        Refund.objects.get_or_create(refund_id=refund_id, defaults=terms)
        if purchase := Purchase.objects.filter(payment_id=payment_id).first():
            take_back_share(purchase)


def take_back_share(purchase: Purchase) -> None:
    """Works from the sum of the refunds, so that many small ones round up only once."""
    refunded = ledger.total(purchase.refunds, "amount")
    share = min(purchase.credits, -(-purchase.credits * refunded // purchase.price))
    if purchase.lot_id and share > purchase.reversed:
        reason = f"{purchase.refunds.latest('pk').get_kind_display()} of payment {purchase.payment_id}"
        ledger.take_back(
            purchase.lot_id, share - purchase.reversed, actor="Razorpay", reason=reason, even_if_spent=True
        )
        purchase.reversed = share
        purchase.save()


def poll() -> None:
    """Reads each list when it is due. In one process only: the one that wins the update."""
    first_purchase = Purchase.objects.order_by("pk").first()
    if first_purchase is None:
        return
    for feed in FEEDS:
        task, _ = RazorpayTask.objects.get_or_create(name=feed.task)
        now = timezone.now()
        this_one = RazorpayTask.objects.filter(pk=task.pk)
        if task.due_at <= now and this_one.filter(due_at=task.due_at).update(due_at=now + POLL_EVERY):
            with suppress(razorpay.Unavailable), noting_errors(feed.task):
                since = task.decided_until or first_purchase.created_at
                this_one.update(decided_until=read(feed, since - OVERLAP, now))


def read(feed: Feed, since: datetime, until: datetime) -> datetime:
    """Records what was paid back, and says from when to read next time.

    Razorpay lists by the time of creation, and a dispute can be lost months after that. So the next
    reading goes back to the oldest item that is still undecided.
    """
    decided_until = until
    for item in razorpay.list_all(feed.path, since, until):
        if item.status == feed.paid_back:
            if not Refund.objects.filter(refund_id=item.id).exists():
                record(item.id, item.payment_id, item.amount, feed.kind)
        elif item.status != feed.dropped:
            decided_until = min(decided_until, datetime.fromtimestamp(item.created_at, UTC))
    return decided_until
