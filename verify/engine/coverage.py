"""What a recheck really rechecked, in the words that its page, its paper and its email all use."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import Count, F, Max, Min, Q, QuerySet

from verify.dates import show_moment
from verify.engine import runs
from verify.findings import CHARGED
from verify.models import Lookup, Run
from verify.registry.answers import FILINGS, REGISTRATION
from verify.text import counted, grouped

NAMED = 5
NEWER = Q(snapshot__checked_at__gt=F("earlier__checked_at"))


class Answers(NamedTuple):
    suppliers: int
    oldest: datetime
    newest: datetime

    @property
    def times(self) -> str:
        oldest = show_moment(self.oldest)
        newest = show_moment(self.newest)
        return oldest if oldest == newest else f"{oldest} to {newest}"


class Coverage(NamedTuple):
    sentences: list[str]
    complete: bool
    rechecked: int
    not_newer: int  # suppliers that show the answer they showed before


def is_recheck(run: Run) -> bool:
    return run.origin in (Run.Origin.WATCHLIST, Run.Origin.RECHECK)


def rechecked(run: Run) -> QuerySet[Lookup]:
    """The registrations with a newer answer than the last check had."""
    first = Q(earlier=None, snapshot__isnull=False)
    if run.origin == Run.Origin.RECHECK:  # any other was only carried over
        first &= Q(state=CHARGED)
    return run.lookups.filter(NEWER | first, kind=REGISTRATION)


def answers(lookups: QuerySet[Lookup]) -> Answers:
    checked_at = "snapshot__checked_at"
    return Answers(**lookups.aggregate(suppliers=Count("pk"), oldest=Min(checked_at), newest=Max(checked_at)))


def of(run: Run) -> Coverage:
    registrations = run.lookups.filter(kind=REGISTRATION)
    suppliers = registrations.count()
    renewed = answers(rechecked(run))
    kept = answers(registrations.exclude(snapshot=None).exclude(pk__in=rechecked(run)))
    no_answer = suppliers - renewed.suppliers - kept.suppliers
    no_history = runs.unanswered(run).filter(kind=FILINGS).count()
    first_history = run.lookups.filter(kind=FILINGS, earlier=None).exclude(snapshot=None).count()
    complete = renewed.suppliers == suppliers and not no_history

    sentences = [who_was_rechecked(run, renewed, suppliers)]
    compared = registrations.filter(NEWER).count()
    if compared and not run.tally.get("changed"):
        if complete and compared == suppliers and not first_history:
            sentences.insert(0, "Nothing changed since the last check.")
        else:
            sentences.append(f"No change was found in the {counted(compared, 'registration')} compared.")
    if first := renewed.suppliers - compared:
        sentences.append(f"For {grouped(first)} it was the first check, with nothing to compare.")
    if first_history and compared:
        sentences.append(f"For {counted(first_history, 'supplier')}, return filing was checked for the first time.")
    if kept.suppliers:
        sentences.append(f"For {counted(kept.suppliers, 'supplier')}, the answer is still that of {kept.times}.")
    if no_answer:
        sentences.append(f"For {counted(no_answer, 'supplier')}, no answer was fetched.")
    if no_history:
        sentences.append(f"For {counted(no_history, 'supplier')}, return filing was not fetched.")
    return Coverage(sentences, complete, renewed.suppliers, kept.suppliers)


def who_was_rechecked(run: Run, renewed: Answers, suppliers: int) -> str:
    if not renewed.suppliers:
        return "No supplier was rechecked."
    said = f"{grouped(renewed.suppliers)} of {counted(suppliers, 'supplier')} rechecked, as of {renewed.times}"
    if renewed.suppliers == suppliers or renewed.suppliers > NAMED:
        return f"{said}."
    names = rechecked(run).order_by("priority").values_list("snapshot__legal_name", "gstin")
    return f"{said}: {', '.join(name or gstin for name, gstin in names)}."
