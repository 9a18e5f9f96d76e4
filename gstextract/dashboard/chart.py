"""Thirty days of lookups, charged against free, as the rectangles of an SVG."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from billing import sql
from verify.dates import midnight

DAYS, HEIGHT, STEP = 30, 120, 20


def last_30_days(user_id: int) -> dict[str, Any]:
    days = [timezone.localdate() - timedelta(back) for back in reversed(range(DAYS))]
    starts = [midnight(day) for day in days]
    # A range for each day lets the index do the grouping, where a time zone function would run for each run.
    one_day = (
        "SELECT %s, COALESCE(SUM(credits + quota_used), 0), COALESCE(SUM(free), 0) FROM verify_run "
        "WHERE user_id = %s AND created_at >= %s AND created_at < %s AND state != 'draft'"
    )
    values = [value for place, start in enumerate(starts) for value in (place, user_id, start, start + timedelta(1))]
    sums = sorted(sql.fetch(" UNION ALL ".join([one_day] * DAYS), *values))
    peak = max(charged + free for _, charged, free in sums)
    bars = []
    for place, charged, free in sums:
        charged_height, free_height = (
            max(bool(count), round(HEIGHT * count / (peak or 1))) for count in (charged, free)
        )
        bars.append(
            {"day": days[place], "charged": charged, "free": free, "x": place * STEP + 3}
            | {"charged_y": HEIGHT - charged_height, "charged_height": charged_height}
            | {"free_y": HEIGHT - charged_height - free_height, "free_height": free_height}
        )
    totals = {name: sum(bar[name] for bar in bars) for name in ("charged", "free")}
    return {"bars": bars, "peak": peak, "first": days[0], "last": days[-1], **totals}
