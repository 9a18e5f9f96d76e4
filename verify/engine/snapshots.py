"""Storing the registry's answers, and reading the newest as the cache."""

import json
from collections.abc import Collection, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple

from django.utils import timezone

from billing import sql
from verify import filing
from verify.dates import midnight
from verify.findings import Seen
from verify.history import month_of
from verify.models import Extension
from verify.registry import samples
from verify.registry.answers import FILINGS, REGISTRATION, Found, NotFound

MAX_AGE = timedelta(30)
MISS_AGE = timedelta(hours=6)
LONGEST = timedelta(45)  # a filing history can serve until next month's first due date
RECORD = "legal_name, trade_name, status, taxpayer_type, address, registered_on, cancelled_on"


class Fresh(NamedTuple):
    gstin: str
    kind: str
    source: str
    answer: Found | NotFound


class Cached(NamedTuple):
    id: int
    found: bool
    checked_at: datetime


def store(answers: Sequence[Fresh]) -> list[Cached]:
    now = timezone.now()
    rows, stored = [], []
    for gstin, kind, source, answer in answers:
        found = isinstance(answer, Found)
        record = answer if isinstance(answer, Found) else Found(answer.raw)
        checked_at = record.checked_at or now
        expires_at = checked_at + (MAX_AGE if found else MISS_AGE)
        if source == samples.SOURCE:  # their dates follow today's
            expires_at = checked_at + MISS_AGE
        elif kind == FILINGS:
            expires_at = history_expiry(gstin, Seen(0, True, source, checked_at, history=record.details))
        values = [getattr(record, name) for name in RECORD.split(", ")]
        encoded = json.dumps(record.details), json.dumps(record.raw, separators=(",", ":"))
        rows.append((gstin, kind, found, source, checked_at, expires_at, *values, *encoded))
        stored.append((found, checked_at))
    columns = f"gstin, kind, found, source, checked_at, expires_at, {RECORD}, details, raw"
    ids = sql.insert("verify_snapshot", columns, rows)
    return [Cached(snapshot_id, *about) for snapshot_id, about in zip(ids, stored, strict=True)]


def history_expiry(gstin: str, history: Seen) -> datetime:
    registration = cached([gstin], REGISTRATION).get(gstin)
    if registration and registration.found:
        record = load([registration.id])[registration.id]
        if last_day := filing.good_through(gstin, record, history, extensions(history.checked_at)):
            return midnight(last_day + timedelta(1))
    return history.checked_at + timedelta(1)


def cached(gstins: Sequence[str], kind: str) -> dict[str, Cached]:
    """Each number's newest snapshot, if it has not expired. An older one never stands in for it."""
    now = timezone.now()
    newest: dict[str, Cached | None] = {}
    for group in sql.chunks(gstins):
        for gstin, snapshot_id, found, checked_at, usable in sql.fetch(
            "SELECT gstin, id, found, checked_at, expires_at >= %s FROM verify_snapshot "
            "WHERE gstin IN (%s) AND kind = %s AND checked_at > %s ORDER BY gstin, checked_at, id",
            *(now, group, kind, now - LONGEST),
        ):
            newest[gstin] = Cached(snapshot_id, found, sql.aware(checked_at)) if usable else None
    return {gstin: hit for gstin, hit in newest.items() if hit}


def newest(keys: Collection[tuple[str, str]]) -> dict[tuple[str, str], Cached]:
    """For each GSTIN and kind, the last thing that the registry said, however long ago."""
    found = {}
    for kind in {kind for _, kind in keys}:
        for group in sql.chunks([gstin for gstin, wanted in keys if wanted == kind]):
            for gstin, snapshot_id, has_record, checked_at in sql.fetch(
                "SELECT gstin, id, found, checked_at FROM verify_snapshot s WHERE gstin IN (%s) AND kind = %s "
                "AND checked_at = (SELECT MAX(checked_at) FROM verify_snapshot "
                "WHERE gstin = s.gstin AND kind = s.kind) ORDER BY id",
                group,
                kind,
            ):
                found[gstin, kind] = Cached(snapshot_id, has_record, sql.aware(checked_at))
    return found


def owing_returns(snapshot_ids: dict[str, int | None]) -> list[str]:
    """The numbers for which a filing history can say anything, and so is worth a credit."""
    seen = load(snapshot_ids.values())
    records = {gstin: seen[pk] for gstin, pk in snapshot_ids.items() if pk and seen[pk].found}
    return [gstin for gstin, record in records.items() if filing.forms_required(gstin, record)]


def load(ids: Collection[int | None]) -> dict[int | None, Seen]:
    seen: dict[int | None, Seen] = {}
    for group in sql.chunks(sorted(set(filter(None, ids)))):
        for pk, found, source, checked_at, *record, history in sql.fetch(
            f"SELECT id, found, source, checked_at, {RECORD}, CASE WHEN kind = 'filings' THEN details END "
            "FROM verify_snapshot WHERE id IN (%s)",
            group,
        ):
            seen[pk] = Seen._make((pk, found, source, sql.aware(checked_at), *record, history and json.loads(history)))
    return seen


def sample(gstin: str, kind: str, not_before: datetime) -> Cached:
    hit = cached([gstin], kind).get(gstin)
    if hit and hit.checked_at >= not_before:
        return hit
    return store([Fresh(gstin, kind, samples.SOURCE, samples.answer(gstin, kind, timezone.localdate()))])[0]


def extensions(known_at: datetime) -> filing.Extensions:
    """Those entered by then, so that a finished run keeps reading as it did."""
    known = Extension.objects.filter(created_at__lte=known_at).order_by("due_on")
    dates: dict[tuple[str, int, int], date] = {}
    for extension in known:
        dates[extension.form, month_of(extension.period), extension.state] = extension.due_on
    return dates
