from datetime import timedelta

from django.db import transaction

from billing import sql
from verify.engine import plan
from verify.intake.items import MAX_ROWS, Item, Listing, Refused
from verify.models import Lookup, Run, Watched, Watchlist
from verify.registry.answers import FILINGS, REGISTRATION

MAX_AGE = timedelta(1)


def add(run: Run, name: str) -> tuple[Watchlist, int]:
    """Adds the run's suppliers to the list of that name. Those on it already keep their last check."""
    answers = {
        (gstin, kind): pk for gstin, kind, pk in run.lookups.order_by("pk").values_list("gstin", "kind", "snapshot_id")
    }
    if not answers:
        raise Refused("This run has no valid GSTIN to watch.")
    with transaction.atomic():
        watchlist = Watchlist.objects.get_or_create(user=run.user, name=name)[0]
        known = set(watchlist.suppliers.values_list("gstin", flat=True))
        new = [
            Watched(watchlist=watchlist, gstin=gstin, snapshot_id=pk, filings_id=answers.get((gstin, FILINGS)))
            for (gstin, kind), pk in answers.items()
            if kind == REGISTRATION and gstin not in known
        ]
        if len(known) + len(new) > MAX_ROWS:
            raise Refused(f"A watchlist holds at most {MAX_ROWS:,} suppliers. Start another.")
        Watched.objects.bulk_create(new, batch_size=2000, ignore_conflicts=True)
    return watchlist, len(new)


def order_for(watchlist: Watchlist) -> tuple[list[Item], plan.Terms]:
    items, terms = [], plan.Terms(MAX_AGE)
    for gstin, *last in watchlist.suppliers.order_by("pk").values_list("gstin", "snapshot_id", "filings_id"):
        items.append(Item(gstin, gstin))
        terms.earlier |= {(gstin, kind): pk for kind, pk in zip((REGISTRATION, FILINGS), last, strict=True) if pk}
    # A supplier saved before its run had answered is compared with what the user has seen of it since.
    for group in sql.chunks([item.gstin for item in items if (item.gstin, REGISTRATION) not in terms.earlier]):
        seen = Lookup.objects.filter(gstin__in=group, owner=watchlist.user_id).exclude(snapshot=None)
        for gstin, kind, pk in seen.order_by("snapshot__checked_at").values_list("gstin", "kind", "snapshot_id"):
            terms.earlier[gstin, kind] = pk
    return items, terms


def most_it_costs(watchlist: Watchlist) -> int:
    items = [Item(gstin, gstin) for gstin in watchlist.suppliers.values_list("gstin", flat=True)]
    most = plan.most_it_costs(Run(with_filings=watchlist.with_filings), items, plan.Terms(MAX_AGE))
    return min(most, watchlist.credit_cap or most)


def recheck(watchlist: Watchlist, run: Run) -> Run:
    items, terms = order_for(watchlist)
    run.watchlist, run.origin, run.title = watchlist, Run.Origin.WATCHLIST, watchlist.name
    run.with_filings, run.mail_due = watchlist.with_filings, True
    run.credit_cap = min((cap for cap in (run.credit_cap, watchlist.credit_cap) if cap is not None), default=None)
    return plan.submit(run, Listing(items), terms)
