"""News of the payment `pay_1`."""

from django.utils import timezone

from billing import purchases
from billing.models import Purchase, RazorpayTask
from tests.fakes.razorpay import deliver


def paid(client, link, **options):
    return deliver(client, "payment_link.paid", payment_link=link, payment={"id": "pay_1"}, **options)


def refund(client, name, amount):
    reply = deliver(client, "refund.processed", refund={"id": name, "payment_id": "pay_1", "amount": amount})
    assert reply.status_code == 200


def poll():
    """Polls everything, due or not."""
    Purchase.objects.update(poll_at=timezone.now())
    RazorpayTask.objects.update(due_at=timezone.now())
    purchases.poll_razorpay()
