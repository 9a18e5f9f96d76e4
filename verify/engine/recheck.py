"""A recheck is a new run that fetches some of its parent's numbers again, and shows the newest answer for the rest."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from verify.engine import plan, rows, snapshots
from verify.findings import CACHED, DEFERRED, NO_RECORD, NOT_FOUND
from verify.intake.items import Listing
from verify.models import Row, Run, Snapshot
from verify.registry.answers import FILINGS, REGISTRATION
from verify.verdicts import STALE_AFTER

RECENT = timedelta(1)  # a recheck takes an answer this new without paying for another
INSTANT = timedelta(microseconds=1)


class Before(NamedTuple):
    """A lookup of the run that is being rechecked."""

    gstin: str
    kind: str
    state: str
    why: str
    snapshot_id: int | None
    earlier_id: int | None
    seen_at: datetime | None
    checked_at: datetime | None


def still_stale(run: Run) -> QuerySet[Row]:
    """Its rows with an old answer, but for those that anyone has fetched again lately."""
    lately = Snapshot.objects.filter(kind=REGISTRATION, checked_at__gt=timezone.now() - STALE_AFTER)
    return run.rows.filter(~Exists(lately.filter(gstin=OuterRef("gstin"))), stale=True)


def recheck(parent: Run, gstins: Collection[str], run: Run) -> Run:
    """`run` says who is asking, and may carry the cost that they were shown as its cap."""
    asked = set(gstins)
    columns = ("gstin", "kind", "state", "why", "snapshot_id", "earlier_id", "seen_at", "snapshot__checked_at")
    lookups = [Before(*values) for values in parent.lookups.values_list(*columns)]
    answered = [(one.gstin, one.kind) for one in lookups if one.kind == REGISTRATION and one.snapshot_id]
    newest = snapshots.newest(answered)
    terms = plan.Terms()
    for lookup in lookups:
        key = (lookup.gstin, lookup.kind)
        if earlier_id := lookup.snapshot_id or lookup.earlier_id:
            terms.earlier[key] = earlier_id
        if lookup.gstin not in asked:
            terms.pinned[key] = carried_over(lookup, newest.get(key))
            continue
        terms.oldest[key] = run.created_at - RECENT
        if lookup.checked_at:  # the answer that the row shows already is no recheck
            terms.oldest[key] = max(terms.oldest[key], lookup.checked_at + INSTANT)
    if parent.with_filings:
        terms.histories_for = {lookup.gstin for lookup in lookups if lookup.kind == FILINGS}
    run.parent = parent
    run.origin = Run.Origin.RECHECK
    run.title = parent.title
    run.with_filings = parent.with_filings
    run.lower_cap_to(len(asked) * parent.most_for_each)
    items = [row.item for row in rows.every(parent)]
    listing = Listing(items, parent.sheets, parent.own_gstin, parent.customers, parent.from_portal)
    return plan.submit(run, listing, terms)


def carried_over(lookup: Before, newest: snapshots.Cached | None) -> plan.Pin:
    """A newer answer costs nothing to show, so it always wins."""
    if newest:
        seen_at = lookup.seen_at if newest.id == lookup.snapshot_id else None
        return plan.Pin(CACHED if newest.found else NOT_FOUND, "", newest.id, seen_at)
    # A history is true only until the next return falls due. The plan takes one from the cache if it is still good.
    if lookup.kind == FILINGS and lookup.snapshot_id:
        return plan.Pin(DEFERRED, "outdated")
    if lookup.why == NO_RECORD:  # it counts only if the registration turns out to owe returns
        return plan.Pin(DEFERRED, "not_asked")
    return plan.Pin(lookup.state, lookup.why)
