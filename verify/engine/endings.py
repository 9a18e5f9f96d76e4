"""The one way a lookup ends. Everything here runs inside `money()`, on a run that was read inside it."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple

from django.utils import timezone

from billing import sql
from billing.gate import money
from verify.engine import rows, snapshots
from verify.findings import ANSWERED, CACHED, CHARGED, NO_RECORD, NOT_FOUND
from verify.models import Run
from verify.registry.answers import FILINGS, REGISTRATION

NOT_FLYING = "NOT EXISTS (SELECT 1 FROM verify_flight f WHERE f.gstin = l.gstin AND f.kind = l.kind)"
GROUP = 2000


class Waiting(NamedTuple):
    """A pending lookup."""

    id: int
    run_id: int
    gstin: str
    kind: str
    not_before: datetime
    attempts: int
    refused_by: str
    turned_away: int


class Ending(NamedTuple):
    lookup: Waiting
    state: str
    why: str = ""
    snapshot_id: int | None = None
    hold_id: int | None = None


@contextmanager
def changing(run: Run) -> Iterator[None]:
    with money():
        run.refresh_from_db()
        yield


def waiting(condition: str, *values: object) -> list[Waiting]:
    query = f"SELECT {', '.join(Waiting._fields)} FROM verify_lookup l WHERE state = 'pending' AND {condition}"
    return [Waiting(*lookup) for lookup in sql.fetch(query, *values)]


def from_cache(lookup: Waiting, hit: snapshots.Cached | None) -> Ending | None:
    if hit and hit.checked_at >= sql.aware(lookup.not_before):
        return Ending(lookup, CACHED if hit.found else NOT_FOUND, "", hit.id)
    return None


def take_cached(run: Run, lookups: Sequence[Waiting]) -> list[Waiting]:
    """Ends those that the cache can answer by now, and returns the rest."""
    kinds = {lookup.kind for lookup in lookups}
    cache = {kind: snapshots.cached([one.gstin for one in lookups if one.kind == kind], kind) for kind in kinds}
    answered = [from_cache(lookup, cache[lookup.kind].get(lookup.gstin)) for lookup in lookups]
    end(run, [ending for ending in answered if ending])
    return [lookup for lookup, ending in zip(lookups, answered, strict=True) if not ending]


def give_up(run: Run, lookups: Sequence[Waiting], state: str, why: str) -> None:
    end(run, [Ending(lookup, state, why) for lookup in take_cached(run, lookups)])


def end(run: Run, endings: Sequence[Ending]) -> None:
    if not endings:
        return
    now = timezone.now()
    run.advanced_at = now.timestamp()
    alike = defaultdict(list)
    for ending in endings:
        alike[ending[1:]].append(ending.lookup.id)
    for (state, why, snapshot_id, hold_id), ids in alike.items():
        won = sql.change(
            "UPDATE verify_lookup SET state = %s, why = %s, snapshot_id = %s, hold_id = %s, by_quota = %s, "
            "seen_at = %s WHERE id IN (%s) AND state = 'pending'",
            *(state, why, snapshot_id, hold_id, state == CHARGED and not run.account_id, now, ids),
        )
        if won != len(ids):
            raise RuntimeError("A lookup was about to end twice.")
        run.pending -= won
        if state == CHARGED and run.account_id:
            run.credits += won
        elif state == CHARGED:
            run.quota_used += won
        elif state in ANSWERED:
            run.free += won
    if run.with_filings:
        registrations = {one.lookup.gstin: one.snapshot_id for one in endings if one.lookup.kind == REGISTRATION}
        queue_filings(run, snapshots.owing_returns(registrations))
    rows.refresh(run, {ending.lookup.gstin for ending in endings})
    save(run)


def queue_filings(run: Run, found: list[str]) -> None:
    queued = sql.change(
        "UPDATE verify_lookup SET state = 'pending', why = '' WHERE gstin IN (%s) AND run_id = %s AND why = %s",
        *(found, run.pk, NO_RECORD),
    )
    run.pending += queued
    run.asked += queued


def save(run: Run) -> None:
    sql.change(
        "UPDATE verify_run SET stop = %s, asked = %s, pending = %s, credits = %s, quota_used = %s, free = %s, "
        "tally = %s, advanced_at = %s WHERE id = %s",
        *(run.stop, run.asked, run.pending, run.credits, run.quota_used, run.free),
        *(json.dumps(run.tally), run.advanced_at, run.pk),
    )
    if not run.pending:
        finish(run)


def finish(run: Run) -> None:
    run.state, run.finished_at = Run.State.DONE, timezone.now()
    run.save(update_fields=["state", "finished_at"])
    if run.watchlist_id:
        remember(run, run.watchlist_id)


def remember(run: Run, watchlist_id: int) -> None:
    """Makes the run's answers the ones that the list's next recheck is compared with, unless it has newer."""
    for column, kind in (("snapshot_id", REGISTRATION), ("filings_id", FILINGS)):
        sql.change(
            f"UPDATE verify_watched AS w SET {column} = s.id "
            "FROM verify_lookup l JOIN verify_snapshot s ON s.id = l.snapshot_id "
            "WHERE w.watchlist_id = %s AND l.gstin = w.gstin AND l.run_id = %s AND l.kind = %s AND NOT EXISTS "
            f"(SELECT 1 FROM verify_snapshot old WHERE old.id = w.{column} AND old.checked_at > s.checked_at)",
            *(watchlist_id, run.pk, kind),
        )
