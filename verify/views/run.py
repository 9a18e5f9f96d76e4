"""A run's page, and the poll that brings it up to date."""

import time
from typing import Any

from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from billing import sql
from verify import verdicts
from verify.engine import coverage, recheck, rows
from verify.findings import OUTCOMES
from verify.models import Row, Run
from verify.text import one_line
from verify.views import summary
from verify.views.access import own_run
from verify.views.params import number
from verify.views.preview import preview
from verify.views.record import full_record

PAGE = 100
FILTERS = {
    **{word: Q(verdict=level) for level, word in enumerate(verdicts.WORDS) if word},
    **{outcome: Q(outcome=outcome) for outcome in OUTCOMES},
    "changed": Q(change_rank__gt=0),
    "unfiled": Q(unfiled=True),
    "partial": Q(partial=True),
    "rechecked": Q(),  # it depends on the run
}
POLLS_A_SECOND = 20  # for one process, so that watching never starves the lookups
next_poll = [0.0]


@require_safe
@never_cache
def run_page(request: HttpRequest, key: str) -> HttpResponse:
    run = own_run(request, key)
    if run.state == Run.State.DRAFT:
        return preview(request, run)
    if request.headers.get("HX-Request"):
        return poll(request, run)
    show = request.GET.get("show", "") if request.GET.get("show") in FILTERS else ""
    query = one_line(request.GET.get("q", ""), 100)
    worst_first = run.state == Run.State.DONE and run.origin != Run.Origin.PASTE
    order = request.GET.get("order") or ("problems" if worst_first else "input")
    chosen = matching(run, show, query)
    count = chosen.count() if query or show == "rechecked" else run.tally.get(show, 0) if show else run.size
    pages = max(1, -(-count // PAGE))
    page = min(pages, max(1, number(request.GET.get("page"), 1)))
    ordered = chosen.order_by(*(rows.WORST_FIRST if order == "problems" else ("position",)))
    shown = list(rows.in_order(run, ordered[(page - 1) * PAGE : page * PAGE]))
    context = summary.of(run) | {"rows": shown, "show": show, "query": query, "order": order}
    context |= {"count": count, "page": page, "pages": pages, "delay": 100, "polls": 0}
    context["filing_notice"] = verdicts.filing_notice(run.with_filings, run.customers)
    context["all_outcomes"] = OUTCOMES.items()
    context["pending"] = ",".join(str(row.position) for row in shown if row.mark.open)
    return render(request, "verify/run.html", context)


def matching(run: Run, show: str, query: str) -> QuerySet[Row]:
    chosen = run.rows.filter(FILTERS.get(show, Q()))
    if show == "rechecked":
        chosen = chosen.filter(gstin__in=coverage.rechecked(run).values("gstin"))
    for word in query.split()[:6]:
        named = run.lookups.filter(Q(snapshot__legal_name__icontains=word) | Q(snapshot__trade_name__icontains=word))
        typed = Q(input__icontains=word) | Q(name__icontains=word) | Q(invoice__icontains=word)
        chosen = chosen.filter(typed | Q(gstin__icontains=word) | Q(gstin__in=named.values("gstin")))
    return chosen


def poll(request: HttpRequest, run: Run) -> HttpResponse:
    """The page names the rows it still waits for, so none can be skipped, whatever the run's size."""
    asked = [number(position) for position in request.GET.get("pending", "").split(",", PAGE)[:PAGE] if position]
    # `run` was read first: if it says done, these rows are final.
    query = "SELECT position FROM verify_row WHERE run_id = %s AND position IN (%s) AND NOT open"
    ready = {position for (position,) in sql.fetch(query, run.pk, asked)} if asked else set()
    polls = number(request.GET.get("polls")) + 1
    context: dict[str, Any] = summary.of(run) | {"rows": rows.at(run, sorted(ready)), "oob": True, "polls": polls}
    context |= {"pending": ",".join(str(position) for position in asked if position not in ready)}
    context |= {
        "delay": poll_delay(polls, context.get("seconds", 0)),
        "announce": context["quarter"] != number(request.GET.get("quarter")),
    }
    return render(request, "verify/_poll.html", context)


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
        context["most_for_row"] = recheck.most_for_each(run)
        if (finding := row.finding) and finding.record:
            histories = [finding.history] if finding.history else []
            context |= full_record(row.item.gstin, finding.record, histories, run.started_at)
    return render(request, "verify/_row.html" if request.headers.get("HX-Request") else "verify/row.html", context)
