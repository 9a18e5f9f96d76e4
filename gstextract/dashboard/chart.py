"""Thirty days of lookups, charged against free, as the rectangles of an SVG."""

from collections import Counter
from datetime import date, timedelta
from typing import Any

from django.db.models import Sum
from django.utils import timezone

from billing import sql
from billing.models import Account, Entry
from verify.dates import midnight

DAYS = 30
HEIGHT = 120
STEP = 20
# A range for each day lets the index do the grouping, where a time zone function would run for each run.
FREE_ON_ONE_DAY = (
    "SELECT %s, COALESCE(SUM(free + quota_used), 0) FROM verify_run "
    "WHERE user_id = %s AND created_at >= %s AND created_at < %s AND state != 'draft'"
)


def charged_by_day(account: Account, days: list[date]) -> Counter[date]:
    """From the statement, whose lines outlive their runs and never span two days."""
    charges = account.lines.filter(kind=Entry.Kind.CHARGE, day__range=(days[0], days[-1]))
    return Counter({day: -amount for day, amount in charges.values_list("day").annotate(Sum("amount"))})


def free_by_day(account: Account, days: list[date]) -> Counter[date]:
    """Each run's free lookups, on the day that it was submitted."""
    of_deleted_runs = account.free_days.filter(day__range=(days[0], days[-1]))
    free = Counter(dict(of_deleted_runs.values_list("day", "lookups")))
    values: list[Any] = []
    for place, day in enumerate(days):
        values += [place, account.user_id, midnight(day), midnight(day + timedelta(1))]
    for place, count in sql.fetch(" UNION ALL ".join([FREE_ON_ONE_DAY] * len(days)), *values):
        free[days[place]] += count
    return free


def height_of(count: int, peak: int) -> int:
    """A day with any lookups shows, however busy the busiest was."""
    if not count:
        return 0
    return max(1, round(HEIGHT * count / peak))


def last_30_days(account: Account) -> dict[str, Any]:
    today = timezone.localdate()
    days = [today - timedelta(back) for back in reversed(range(DAYS))]
    charged = charged_by_day(account, days)
    free = free_by_day(account, days)
    peak = max(charged[day] + free[day] for day in days)
    bars = []
    for place, day in enumerate(days):
        charged_height = height_of(charged[day], peak)
        free_height = height_of(free[day], peak)
        bars.append(
            {
                "day": day,
                "charged": charged[day],
                "free": free[day],
                "x": place * STEP + 3,
                "charged_y": HEIGHT - charged_height,
                "charged_height": charged_height,
                "free_y": HEIGHT - charged_height - free_height,
                "free_height": free_height,
            }
        )
    return {
        "bars": bars,
        "peak": peak,
        "first": days[0],
        "last": today,
        "charged": charged.total(),
        "free": free.total(),
    }
