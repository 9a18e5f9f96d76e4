from datetime import date, datetime, timedelta
from operator import attrgetter

from django.db import transaction

from billing import sql
from verify.dates import india_day
from verify.engine import plan, snapshots
from verify.engine.recheck import RECENT
from verify.findings import Seen
from verify.intake.items import MAX_ROWS, Item, Listing, Refused
from verify.models import Lookup, Run, Watched, Watchlist
from verify.registry import samples
from verify.registry.answers import FILINGS, REGISTRATION


def add(run: Run, name: str) -> tuple[Watchlist, int]:
    """Adds the run's suppliers to the list of that name. Those on it already keep their last check."""
    answers = {
        (gstin, kind): pk for gstin, kind, pk in run.lookups.order_by("pk").values_list("gstin", "kind", "snapshot_id")
    }
    if not answers:
        raise Refused("This run has no valid GSTIN to watch.")
    with transaction.atomic():
        watchlist = Watchlist.objects.get_or_create(user=run.user, name=name)[0]
        if run.with_filings:  # or the first recheck would clear what its returns showed
            watchlist.with_filings = True
            watchlist.save(update_fields=["with_filings"])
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


def terms_for(fresh: bool) -> plan.Terms:
    if fresh:
        return plan.Terms(max_age=timedelta(0), history_max_age=timedelta(0))
    return plan.Terms(max_age=RECENT)


def last_answers(watchlist: Watchlist) -> dict[plan.Key, int]:
    answers = {}
    unanswered = []
    for gstin, snapshot_id, filings_id in watchlist.suppliers.values_list("gstin", "snapshot_id", "filings_id"):
        if snapshot_id:
            answers[gstin, REGISTRATION] = snapshot_id
        else:
            unanswered.append(gstin)
        if filings_id:
            answers[gstin, FILINGS] = filings_id
    # A supplier saved before its run had answered is compared with what the user has seen of it since.
    return answers | seen_by_user(watchlist, unanswered)


def seen_by_user(watchlist: Watchlist, gstins: list[str]) -> dict[plan.Key, int]:
    """The newest answers in any run of the list's user."""
    answers = {}
    for group in sql.chunks(gstins):
        seen = Lookup.objects.filter(gstin__in=group, owner=watchlist.user_id).exclude(snapshot=None)
        for gstin, kind, pk in seen.order_by("snapshot__checked_at").values_list("gstin", "kind", "snapshot_id"):
            answers[gstin, kind] = pk
    return answers


def last_seen(watchlist: Watchlist, suppliers: list[Watched]) -> list[tuple[str, Seen | None]]:
    """Each supplier's newest answer: the list's own, or one that its user has had since."""
    elsewhere = seen_by_user(watchlist, [watched.gstin for watched in suppliers])
    ids = {}
    for watched in suppliers:
        ids[watched.gstin] = (watched.snapshot_id, elsewhere.get((watched.gstin, REGISTRATION)))
    seen = snapshots.load([pk for pair in ids.values() for pk in pair])
    newest = []
    for gstin, pair in ids.items():
        answers = [seen[pk] for pk in pair if pk]
        newest.append((gstin, max(answers, key=attrgetter("checked_at"), default=None)))
    return newest


def longest_unchecked_first(watchlist: Watchlist) -> list[str]:
    """So that a list larger than its cap is gone through in turn. Those of one day keep the list's order."""
    suppliers = watchlist.suppliers.order_by("pk").values_list("gstin", "snapshot__checked_at", "filings__checked_at")
    last_checked = {}
    for gstin, registration_at, filings_at in suppliers:
        last_checked[gstin] = (day_checked(registration_at), day_checked(filings_at))
    return sorted(last_checked, key=lambda gstin: last_checked[gstin])


def day_checked(checked_at: datetime | None) -> date:
    return india_day(checked_at) if checked_at else date.min


def items_of(watchlist: Watchlist) -> list[Item]:
    return [Item(gstin, gstin) for gstin in watchlist.suppliers.order_by("pk").values_list("gstin", flat=True)]


def most_it_costs(watchlist: Watchlist, fresh: bool = False) -> int:
    real = [item for item in items_of(watchlist) if item.gstin not in samples.NUMBERS]
    most = plan.most_it_costs(Run(with_filings=watchlist.with_filings), real, terms_for(fresh))
    return min(most, watchlist.credit_cap or most)


def recheck(watchlist: Watchlist, run: Run, fresh: bool = False) -> Run:
    """With `fresh`, no cached answer serves, however new."""
    items = items_of(watchlist)
    terms = terms_for(fresh)
    terms.earlier = last_answers(watchlist)
    terms.rank = {gstin: place for place, gstin in enumerate(longest_unchecked_first(watchlist))}
    run.watchlist, run.origin, run.title = watchlist, Run.Origin.WATCHLIST, watchlist.name
    run.with_filings, run.mail_due = watchlist.with_filings, True
    run.lower_cap_to(watchlist.credit_cap)
    return plan.submit(run, Listing(items), terms)
