"""Rows -> the batch contract's results."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.utils import timezone

from verify import verdicts
from verify.api.items import Request
from verify.api.window import Slots
from verify.dates import midnight
from verify.engine.rows import Shown
from verify.findings import DEFERRED, NOT_FOUND, WHY, Seen
from verify.models import Snapshot
from verify.registry import batch
from verify.registry.gstinapi_in import KEYS

RATE_LIMITED, UNSUPPORTED = "rate limit reached", WHY["unsupported"]
Result = dict[str, Any]


def error(text: str, **extra: int) -> Result:
    return {"status": "error", "error": text, "data": None, **extra}


def in_order(requests: list[Request], rows: list[Shown], slots: Slots, broke: bool) -> tuple[list[Result], int]:
    """Also says how many slots were used. Items that did not run use none."""
    ids = {row.finding.record.id for row in rows if row.finding and row.finding.record}
    details = dict(Snapshot.objects.filter(pk__in=ids).values_list("pk", "details"))
    last_charged = max((row.position for row in rows if row.cost), default=0)
    results, used = [], 0
    for request, row in zip(requests, rows, strict=True):
        finding = row.finding
        # An item past the window can have a slot that an earlier one did not use, if it needed no call.
        needs_a_call = request.filings or (finding and finding.why == "window")
        not_run = row.position > slots.taken and needs_a_call
        unpaid = finding and finding.state == DEFERRED and (broke or finding.why == "credit")
        # Clients stop at a 402, so one must never stand before an item that was charged.
        if unpaid and row.position > last_charged:
            result = error("insufficient credits", code=402)
        elif used >= slots.taken or not_run:
            result = error(RATE_LIMITED, code=429, retryAfter=slots.retry_after if used >= slots.taken else 1)
        else:
            result = error(f"invalid item: {row.item.fault}") if request.malformed else answer(row, details)
            used += "code" not in result
        if request.ignored:
            result["ignored"] = request.ignored
        results.append(result)
    return results, used


def answer(row: Shown, details: dict[int, dict[str, str]]) -> Result:
    item, finding = row.item, row.finding
    if finding is None:
        return error(f"invalid GSTIN: {item.why_invalid}")
    if record := finding.record:
        return {"status": "ok", "error": None, "data": data(row, record, details[record.id]), "credits": row.cost}
    if finding.state == NOT_FOUND:
        return error(batch.NOT_FOUND)
    if finding.why == "unsupported":
        return error(UNSUPPORTED)
    now = timezone.localtime()
    tomorrow = midnight(now.date() + timedelta(1))
    waits = {
        "misses": (tomorrow - now).seconds,
        "outage": settings.RATE_WINDOW / 2,
        "bad_reply": settings.RATE_WINDOW / 2,
    }
    return error(WHY[finding.why], code=429, retryAfter=int(waits.get(finding.why, 1)) + 1)


def data(row: Shown, record: Seen, details: dict[str, str]) -> dict[str, Any]:
    ours = record._asdict() | details | {"registered": record.registered_on, "cancelled": record.cancelled_on}
    return {
        "gstin": row.item.gstin,
        **{theirs: ours.get(name) or None for name, theirs in KEYS.items()},
        "checked_at": record.checked_at.isoformat(),
        "source": record.source,
        "sample": record.sample,
        "billed": bool(row.cost),
        "filing_checked": bool(row.finding and row.finding.history),
        "verdict": verdicts.WORDS[row.mark.verdict],
        "reasons": row.mark.reasons.splitlines(),
    }
