"""What would otherwise need cron. Every job is safe to run in many processes at once."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from threading import Event, Thread

from django.contrib.sessions.backends.db import SessionStore
from django.db import connection
from django.utils import timezone

from billing import counters, ledger, purchases
from billing.gate import money
from gstextract.accounts import claims, outbox
from gstextract.accounts.models import User
from verify.engine import runs
from verify.engine.dispatcher import Dispatcher
from verify.models import Provider, Run
from verify.watch import mail, schedule

log = logging.getLogger(__name__)
VISITOR_DAYS, DRAFT_DAYS = 7, 1


def purge() -> None:
    now = timezone.now()
    visitors = Run.objects.filter(user=None, created_at__lt=now - timedelta(VISITOR_DAYS))
    drafts = Run.objects.filter(state=Run.State.DRAFT, created_at__lt=now - timedelta(DRAFT_DAYS))
    for due in (visitors, drafts):
        for run in due.only("pk"):
            with money():
                if due.filter(pk=run.pk).exists():  # not adopted or started meanwhile
                    runs.delete(run)
    claims.purge()
    counters.purge(VISITOR_DAYS - 1)
    SessionStore.clear_expired()


def tell_staff() -> None:
    staff = User.objects.filter(is_staff=True, is_active=True)
    for name, notice in Provider.objects.exclude(notice="").values_list("name", "notice"):
        with money():  # the notice is cleared only along with storing its mail
            if not Provider.objects.filter(name=name, notice=notice).update(notice=""):
                continue
            subject = f"The provider {name} needs attention"
            alerts = [outbox.add(user.email, subject, notice) for user in staff]
        log.warning("%s", notice.strip())
        outbox.send_each(alerts)


# With the seconds between one time and the next.
JOBS: dict[Callable[[], None], int] = {
    ledger.expire_lots: 30,
    schedule.start_due: 30,
    mail.send_due: 10,
    tell_staff: 10,
    outbox.send_due: 10,
    purchases.poll_razorpay: 5,
    purge: 3600,
}


def keep_house(stop: Event) -> None:
    due = dict.fromkeys(JOBS, 0.0)
    while not stop.is_set():
        for job in [job for job, at in due.items() if at <= time.monotonic()]:
            due[job] = time.monotonic() + JOBS[job]
            try:
                job()
            except Exception:
                log.exception("Housekeeping failed at %s, and will try again", job.__name__)
                connection.close()
        stop.wait(1)
    connection.close()


@contextmanager
def working() -> Iterator[None]:
    """The dispatcher and housekeeping. Mail and Razorpay can be slow, so housekeeping has its own thread."""
    stop = Event()
    thread = Thread(target=keep_house, args=[stop], name="housekeeping", daemon=True)
    with Dispatcher():
        thread.start()
        try:
            yield
        finally:
            stop.set()
    thread.join(20)
