"""The evidence: every answer about one supplier that this user's runs saw."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from verify.changes import changes
from verify.engine import snapshots
from verify.findings import Finding
from verify.models import Lookup, Watched
from verify.views.record import full_record


@require_safe
@login_required
def supplier(request: HttpRequest, gstin: str) -> HttpResponse:
    ids = set(Lookup.objects.filter(gstin=gstin, owner=request.user.pk).values_list("snapshot_id", flat=True))
    watched = Watched.objects.filter(gstin=gstin, watchlist__user__exact=request.user.pk)
    ids.update(*watched.values_list("snapshot_id", "filings_id"))
    seen = sorted(snapshots.load(ids).values(), key=lambda one: (one.checked_at, one.id))
    answers, histories = [one for one in seen if not one.history], [one for one in seen if one.history]
    if not answers:
        raise Http404
    # Answers in a row that say the same share a line, so that years of weekly checks still fit one page.
    timeline: list[dict[str, list]] = []
    active_at = None
    for earlier, answer in zip([None, *answers], answers, strict=False):
        changed = changes(gstin, Finding(seen=answer, earlier=earlier, active_at=active_at), {})
        if changed or not earlier or (earlier.source, earlier.status) != (answer.source, answer.status):
            timeline.append({"answers": [], "changes": [text for _, text in changed]})
        timeline[-1]["answers"].append(answer)
        active_at = answer.checked_at if answer.active else active_at
    latest = answers[-1]
    context: dict[str, Any] = {"gstin": gstin, "latest": latest, "timeline": timeline[::-1]}
    if latest.found:
        context |= full_record(gstin, latest, histories)
    return render(request, "verify/supplier.html", context)
