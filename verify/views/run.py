"""A run's page, and the poll that brings it up to date."""

import time
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from billing import sql
from verify import verdicts
from verify.engine import rows
from verify.findings import OUTCOMES
from verify.models import Run
from verify.views import summary
from verify.views.access import own_run
from verify.views.params import number
from verify.views.preview import preview
from verify.views.record import full_record
from verify.views.selection import PAGE, Selection

POLLS_A_SECOND = 20  # for one process, so that watching never starves the lookups
next_poll = [0.0]


@require_safe
@never_cache
def run_page(request: HttpRequest, key: str) -> HttpResponse:
    run = own_run(request, key)
    if run.state == Run.State.DRAFT:
        return preview(request, run)
    selection = Selection.read(run, request.GET)
    if request.headers.get("HX-Request"):
        return poll(request, run, selection)
    context = summary.of(run) | listing(selection)
    context |= {"selection": selection, "delay": 100, "polls": 0}
    context["filing_notice"] = verdicts.filing_notice(run.with_filings, run.customers, run.tally)
    context["all_outcomes"] = OUTCOMES.items()
    return render(request, "verify/run.html", context)


def listing(selection: Selection) -> dict[str, Any]:
    shown = rows.at(selection.run, selection.positions)
    return {
        "listed": shown,
        "page": selection.page,
        "pages": selection.pages,
        "pending": ",".join(str(row.position) for row in shown if row.mark.open),
    }


def poll(request: HttpRequest, run: Run, selection: Selection) -> HttpResponse:
    """`run` was read first: if it says done, the rows read here are final."""
    polls = number(request.GET.get("polls")) + 1
    context: dict[str, Any] = summary.of(run) | {"selection": selection, "oob": True, "polls": polls}
    context["announce"] = context["quarter"] != number(request.GET.get("quarter"))
    context["delay"] = poll_delay(polls, context.get("seconds", 0))
    if selection.shifts:  # finding its rows costs more than a poll usually does
        context["delay"] = max(context["delay"], 1000)
    digest = request.GET.get("digest")  # only a page whose rows can shift sends one
    # An empty list is always sent again, since its words depend on whether the run has finished.
    if digest and (digest != selection.digest or not selection.positions):
        request.GET = QueryDict(selection.address)  # which its links to other pages are made from
        context |= listing(selection) | {"relisted": True}
    else:
        context |= finished_rows(run, request.GET.get("pending", ""))
    return render(request, "verify/_poll.html", context)


def finished_rows(run: Run, pending: str) -> dict[str, Any]:
    """The page names the rows it still waits for, so none can be skipped, whatever the run's size."""
    asked = [number(position) for position in pending.split(",", PAGE)[:PAGE] if position]
    query = "SELECT position FROM verify_row WHERE run_id = %s AND position IN (%s) AND NOT open"
    ready = {position for (position,) in sql.fetch(query, run.pk, asked)} if asked else set()
    return {
        "rows": rows.at(run, sorted(ready)),
        "pending": ",".join(str(position) for position in asked if position not in ready),
    }


def poll_delay(polls: int, seconds_left: float) -> int:
    """Quick at first and near the end, when someone is waiting; slower between, and when many are watching."""
    now = time.monotonic()
    next_poll[0] = min(max(next_poll[0], now) + 1 / POLLS_A_SECOND, now + 5)
    return int(1000 * max(min(1, 0.1 * 1.1 ** min(polls, 30), 0.1 + seconds_left / 4), next_poll[0] - now))


@require_safe
@never_cache
def row_page(request: HttpRequest, key: str, position: str) -> HttpResponse:
    """One row with its full record."""
    run = own_run(request, key)
    found = rows.at(run, [int(position)]) if run.state != Run.State.DRAFT else []
    if not found:
        raise Http404
    [row] = found
    context: dict[str, Any] = {"run": run, "row": row}
    if "closed" not in request.GET:
        context["opened"] = True
        if (finding := row.finding) and finding.record:
            histories = [finding.history] if finding.history else []
            context |= full_record(row.item.gstin, finding.record, histories, run.started_at)
    return render(request, "verify/_row.html" if request.headers.get("HX-Request") else "verify/row.html", context)
