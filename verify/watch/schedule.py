import logging
from calendar import monthrange
from datetime import datetime, time, timedelta
from itertools import count

from django.utils import timezone

from verify.dates import INDIA, india_day
from verify.models import Run, Watchlist
from verify.watch import lists, retries

log = logging.getLogger(__name__)
NIGHT = time(2)


def next_after(watchlist: Watchlist, moment: datetime) -> datetime | None:
    if watchlist.schedule == Watchlist.Schedule.MANUAL:
        return None
    nights = (datetime.combine(india_day(moment) + timedelta(days), NIGHT, INDIA) for days in count())
    return next(night for night in nights if night > moment and falls_on(watchlist, night))


def falls_on(watchlist: Watchlist, night: datetime) -> bool:
    if watchlist.schedule == Watchlist.Schedule.WEEKLY:
        return night.weekday() == watchlist.weekday
    return night.day == min(watchlist.month_day, monthrange(night.year, night.month)[1])


def start_due() -> None:
    """Every worker names a due recheck alike, so it is one run. One makes up for any that were missed."""
    now = timezone.now()
    tries = len(retries.WAITS)
    for watchlist in Watchlist.objects.filter(next_at__lte=now, user__is_active=True):
        if watchlist.going():
            continue
        try:
            if watchlist.suppliers.exists():
                name = f"watchlist {watchlist.pk} at {watchlist.next_at:%Y-%m-%d %H:%M}"
                lists.recheck(watchlist, Run(user_id=watchlist.user_id, submission=name, retries_left=tries))
        except Exception:  # the other lists must still get theirs
            log.exception("Watchlist %s could not be rechecked", watchlist.pk)
            continue
        unchanged = Watchlist.objects.filter(pk=watchlist.pk, next_at=watchlist.next_at)
        unchanged.update(next_at=next_after(watchlist, now))
    retries.start_due()
