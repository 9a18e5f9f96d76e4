"""The statement: a line for each run or grant, opening to what it paid for."""

from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from billing import ledger, sql
from billing import statement as billing
from billing.models import Account, Entry, Line
from gstextract.accounts.models import signed_in
from verify.export.table import write_rows
from verify.findings import CHARGED
from verify.models import Run
from verify.templatetags.formats import breakdown

Shown = tuple[Line, int, Run | None]  # with the balance after it, and its run if that still exists


def lines_of(account: Account, before: int | None, size: int) -> list[Shown]:
    lines = billing.page(account, before, size)
    runs = Run.objects.defer("sheets").in_bulk([line.reference for line, _ in lines], field_name="key")
    return [(line, balance, runs.get(line.reference)) for line, balance in lines]


@require_safe
@login_required
def statement(request: HttpRequest) -> HttpResponse:
    before = request.GET.get("before", "")
    before_entry = int(before) if before.isascii() and before.isdigit() and len(before) < 18 else None
    lines = lines_of(ledger.account_of(signed_in(request)), before_entry, billing.PAGE + 1)
    older = lines[billing.PAGE - 1][0].last_entry if len(lines) > billing.PAGE else None
    return render(
        request, "dashboard/statement.html", {"lines": lines[: billing.PAGE], "older": older, "before": before}
    )


@require_safe
@login_required
def line(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Line, pk=pk, account__user=signed_in(request))
    context: dict[str, Any] = {"line": found, "run": Run.objects.filter(key=found.reference).first()}
    if context["run"]:
        paid = context["run"].lookups.filter(state=CHARGED, by_quota=False).order_by("kind", "priority")
        page = Paginator(paid.values("gstin", "kind", "snapshot__legal_name"), 200).get_page(request.GET.get("page"))
        context |= {"paid": page, "page": page.number, "pages": page.paginator.num_pages}
    elif found.kind != Entry.Kind.CHARGE:
        context["entries"] = Entry.objects.filter(reference=found.reference).select_related("lot")[:200]
    return render(
        request, "dashboard/_line.html" if request.headers.get("HX-Request") else "dashboard/line.html", context
    )


@require_safe
@login_required
def download(request: HttpRequest) -> FileResponse:
    file = TemporaryFile()  # noqa: SIM115 - the response closes it
    headings = ["Date", "Description", "List", "Rows by outcome", "Credits", "Balance"]
    write_rows(file, headings, csv_lines(ledger.account_of(signed_in(request))))
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"GSTExtract statement {timezone.localdate()}.csv")


def csv_lines(account: Account) -> Iterator[list[Any]]:
    """Oldest first, as a statement on paper is."""
    balance = 0
    for group in sql.chunks(list(account.lines.order_by("last_entry")), 500):
        runs = Run.objects.only("key", "title", "tally").in_bulk([one.reference for one in group], field_name="key")
        for one in group:
            balance += one.amount
            run, when = runs.get(one.reference), timezone.localtime(one.updated_at).replace(microsecond=0)
            yield [when, one.label, run and run.title, run and breakdown(run.tally), one.amount, balance]
