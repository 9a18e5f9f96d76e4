"""A run's page, and the poll that brings it up to date."""

import time
from typing import Any

from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from billing import sql
from verify import filing, gstin, verdicts
from verify.engine import rows
from verify.findings import OUTCOMES
from verify.models import Row, Run, Snapshot
from verify.text import one_line
from verify.views import summary
from verify.views.access import own_run
from verify.views.params import number
from verify.views.preview import preview

PAGE = 100
FILTERS = {
    **{word: Q(verdict=level) for level, word in enumerate(verdicts.WORDS) if word},
    **{outcome: Q(outcome=outcome) for outcome in OUTCOMES},
    "changed": Q(change_rank__gt=0),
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
    count = chosen.count() if query else run.tally.get(show, 0) if show else run.size
    pages = max(1, -(-count // PAGE))
    page = min(pages, max(1, number(request.GET.get("page"), 1)))
    ordered = chosen.order_by(*(("verdict", "-weight", "position") if order == "problems" else ("position",)))
    shown = rows.at(run, list(ordered.values_list("position", flat=True)[(page - 1) * PAGE : page * PAGE]))
    context = summary.of(run) | {"rows": shown, "show": show, "query": query, "order": order}
    context |= {"count": count, "page": page, "pages": pages, "delay": 100, "polls": 0}
    context["all_outcomes"] = OUTCOMES.items()
    context["pending"] = ",".join(str(row.position) for row in shown if row.mark.open)
    return render(request, "verify/run.html", context)


def matching(run: Run, show: str, query: str) -> QuerySet[Row]:
    chosen = run.rows.filter(FILTERS.get(show, Q()))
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
    context = {"run": run, "row": found[0]} | ({} if "closed" in request.GET else full_record(run, found[0]))
    return render(request, "verify/_row.html" if request.headers.get("HX-Request") else "verify/row.html", context)


def full_record(run: Run, row: rows.Shown) -> dict[str, Any]:
    number, finding = row.item.gstin, row.finding
    context: dict[str, Any] = {"opened": True}
    if finding and finding.record:
        context["facts"] = facts(number, Snapshot.objects.defer("raw").get(pk=finding.record.id))
        if finding.filings and (history := finding.filings.record):
            owed = filing.returns(number, finding.record, history, rows.context_of(run).extensions)
            context |= {"grid": filing.grid(owed, history.checked_on), "history": history}
    return context


def facts(number: str, snapshot: Snapshot) -> list[tuple[str, Any]]:
    known = {
        "Legal name": snapshot.legal_name,
        "Trade name": snapshot.trade_name,
        "Status": snapshot.status,
        "Taxpayer type": snapshot.taxpayer_type,
        "Registered on": snapshot.registered_on,
        "Cancelled from": snapshot.cancelled_on,
        "Address": snapshot.address,
        "State": gstin.state_of(number),
        "PAN": gstin.pan_of(number),
        **{
            name.replace("e_", "e-", name.startswith("e_")).replace("_", " ").capitalize(): value
            for name, value in snapshot.details.items()
        },
    }
    return [(label, value) for label, value in known.items() if value]
