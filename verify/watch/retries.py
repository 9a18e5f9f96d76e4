"""A scheduled recheck that meets an outage tries again by itself, as the same run and within the same cap."""

from datetime import datetime, timedelta

from django.utils import timezone

from verify.engine import bell, endings, runs
from verify.models import Run, Watchlist

WAITS = [timedelta(minutes=15), timedelta(hours=1), timedelta(hours=4), timedelta(hours=12), timedelta(hours=24)]
PASSING = ("outage", "bad_reply", "no_provider")  # causes that the user can do nothing about


def next_try(run: Run) -> datetime | None:
    watchlist = run.watchlist
    if not (run.retries_left and run.finished_at and watchlist) or run.stop == "cancelled":
        return None
    if watchlist.schedule == Watchlist.Schedule.MANUAL or not watchlist.user.is_active:
        return None
    overtaken = watchlist.runs.filter(pk__gt=run.pk).exists()
    if overtaken or not runs.unanswered(run).filter(why__in=PASSING).exists():
        return None
    return run.finished_at + WAITS[-run.retries_left]


def start_due() -> None:
    for run in Run.objects.filter(retries_left__gt=0, state=Run.State.DONE):
        due = next_try(run)
        if due is None or due <= timezone.now():
            retry(run)


def retry(run: Run) -> None:
    with endings.changing(run):  # read again, since another worker or the user may have got here first
        if run.state != Run.State.DONE:
            return
        due = next_try(run)
        if due is None:
            Run.objects.filter(pk=run.pk).update(retries_left=0)
        elif due <= timezone.now():
            run.retries_left -= 1
            renew_cap(run)
            runs.restart(run)
    bell.ring()


def renew_cap(run: Run) -> None:
    """The list's cap may have been lowered since, but a run's cap cannot be less than it has spent."""
    if run.watchlist:
        run.lower_cap_to(run.watchlist.credit_cap)
    run.credit_cap = max(run.credits, run.credit_cap or 0)
