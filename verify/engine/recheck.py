"""A recheck is a new run that fetches some of its parent's numbers again and keeps the other answers."""

from collections.abc import Collection
from datetime import timedelta

from verify.engine import plan, rows
from verify.findings import CACHED, CHARGED
from verify.intake.items import Listing
from verify.models import Run
from verify.registry.answers import FILINGS, REGISTRATION


def stale_numbers(run: Run) -> list[str]:
    return list(run.rows.filter(stale=True).values_list("gstin", flat=True))


def recheck(parent: Run, gstins: Collection[str], run: Run) -> Run:
    """`run` says who is asking. It costs at most one credit for each of `gstins`."""
    asked = set(gstins)
    terms = plan.Terms(max_ages=dict.fromkeys(asked, timedelta(0)))
    columns = ("gstin", "kind", "state", "why", "snapshot_id")
    for gstin, kind, state, why, snapshot_id in parent.lookups.values_list(*columns):
        if kind == REGISTRATION and gstin in asked:
            terms.earlier |= {(gstin, kind): snapshot_id} if snapshot_id else {}
        elif kind == FILINGS or state != "pending":
            terms.pinned[gstin, kind] = plan.Pin(CACHED if state == CHARGED else state, why, snapshot_id)
    run.parent, run.origin, run.title = parent, Run.Origin.RECHECK, parent.title
    run.credit_cap, run.with_filings = len(asked), parent.with_filings
    items = [row.item for row in rows.every(parent)]
    listing = Listing(items, parent.sheets, parent.own_gstin, parent.customers, parent.from_portal)
    return plan.submit(run, listing, terms)
