"""Keeps what Razorpay said when it last failed at each task, for the log and for staff."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone

from billing import razorpay
from billing.models import RazorpayTask

log = logging.getLogger(__name__)


@contextmanager
def noting_errors(name: RazorpayTask.Name) -> Iterator[None]:
    """The error stays on the staff overview until the same task succeeds."""
    task = RazorpayTask.objects.filter(name=name)
    try:
        yield
    except razorpay.Unavailable as error:
        log.error("Razorpay could not %s: %s", name.label, error)
        RazorpayTask.objects.get_or_create(name=name)
        task.update(error=str(error), failed_at=timezone.now())
        raise
    task.exclude(error="").update(error="", failed_at=None)
