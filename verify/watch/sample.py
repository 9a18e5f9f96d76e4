"""A watchlist of the invented businesses, with a past, so that changes can be seen without a provider."""

from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from verify.dates import india_day
from verify.engine import plan, snapshots
from verify.findings import CACHED
from verify.intake.items import Item, Listing
from verify.models import Run, Watchlist
from verify.registry import samples
from verify.registry.answers import FILINGS, REGISTRATION, Found
from verify.watch import lists

NAME = "Sample client"


def watchlist_for(run: Run) -> Watchlist:
    """`run` becomes the check of five weeks ago, when all were in good standing."""
    then = timezone.now() - timedelta(35)
    keys = [(gstin, kind) for gstin in samples.BUSINESSES for kind in (REGISTRATION, FILINGS)]
    answers = [samples.answer(*key, india_day(then), in_good_standing=True) for key in keys]
    dated = [replace(answer, checked_at=then) for answer in answers if isinstance(answer, Found)]
    stored = snapshots.store([snapshots.Fresh(*key, samples.SOURCE, one) for key, one in zip(keys, dated, strict=True)])
    terms = plan.Terms(pinned={key: plan.Pin(CACHED, "", hit.id) for key, hit in zip(keys, stored, strict=True)})
    run.origin, run.title, run.with_filings, run.created_at = (
        Run.Origin.PASTE,
        "Sample list, five weeks ago",
        True,
        then,
    )
    run.started_at = then
    run = plan.submit(run, Listing([Item(gstin, gstin) for gstin in samples.BUSINESSES]), terms)
    watchlist = Watchlist.objects.get_or_create(
        user=run.user, name=NAME, defaults={"with_filings": True, "emails": False}
    )[0]
    watchlist.suppliers.filter(gstin__in=samples.BUSINESSES).delete()
    return lists.add(run, NAME)[0]
