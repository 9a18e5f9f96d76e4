"""The evidence: every answer about one supplier that this user's runs saw."""

from collections import defaultdict
from datetime import datetime
from typing import Any, NamedTuple

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from verify.changes import changes
from verify.dates import india_day
from verify.engine import snapshots
from verify.findings import Finding, Seen
from verify.models import Lookup, Watched
from verify.views.record import full_record


class Check(NamedTuple):
    """An answer may have been fetched for someone else, so it has a time of its own."""

    asked_at: datetime | None  # unknown if only a watchlist still holds the answer
    answer: Seen
    changes: list[str]


@require_safe
@login_required
def supplier(request: HttpRequest, gstin: str) -> HttpResponse:
    lookups = Lookup.objects.filter(gstin=gstin, owner=request.user.pk).exclude(snapshot=None)
    sightings = list(lookups.values_list("snapshot_id", "seen_at").distinct())
    watched = Watched.objects.filter(gstin=gstin, watchlist__user__exact=request.user.pk)
    ids = {snapshot_id for snapshot_id, _ in sightings}
    ids.update(*watched.values_list("snapshot_id", "filings_id"))
    seen = sorted(snapshots.load(ids).values(), key=lambda one: (one.checked_at, one.id))
    answers = [one for one in seen if not one.history]
    if not answers:
        raise Http404
    context: dict[str, Any] = {"gstin": gstin, "latest": answers[-1], "checks": checks(gstin, answers, sightings)}
    # A number that the registry has stopped finding still has its last record and its returns.
    if records := [answer for answer in answers if answer.found]:
        context["record"] = records[-1]
        context |= full_record(gstin, records[-1], [one for one in seen if one.history])
    return render(request, "verify/supplier.html", context)


def checks(gstin: str, answers: list[Seen], sightings: list[tuple[Any, Any]]) -> list[Check]:
    """Newest first. Each change stands beside the first check that showed it."""
    seen_at = defaultdict(list)
    for snapshot_id, moment in sightings:
        seen_at[snapshot_id].append(moment)
    found = []
    earlier = None
    active_at = None
    for answer in answers:
        finding = Finding(seen=answer, earlier=earlier, active_at=active_at)
        first, *later = times_asked(answer, seen_at[answer.id]) or [None]
        found.append(Check(first, answer, [text for _, text in changes(gstin, finding, {})]))
        found += [Check(asked_at, answer, []) for asked_at in later]
        earlier = answer
        if answer.active:
            active_at = answer.checked_at
    return found[::-1]


def times_asked(answer: Seen, seen_at: list[datetime]) -> list[datetime | None]:
    """The first of each day. A run is dated by its start, which can be a moment before its answer."""
    times = [max(moment, answer.checked_at) for moment in seen_at]
    first_of_day = {india_day(moment): moment for moment in sorted(times, reverse=True)}
    return list(reversed(first_of_day.values()))
