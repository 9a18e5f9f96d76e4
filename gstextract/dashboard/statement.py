"""The statement: each line opens to what it paid for."""

from collections.abc import Iterator
from itertools import accumulate
from tempfile import TemporaryFile
from typing import Any, NamedTuple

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
from verify.findings import DEFERRED, FAILED
from verify.models import Run
from verify.templatetags.formats import breakdown
from verify.text import counted, grouped


class StatementRow(NamedTuple):
    line: Line
    balance: int  # after the line
    run: Run | None  # unless it was deleted

    @property
    def paid_for(self) -> str:
        """Describes the run's rows only if the line paid for the whole run."""
        run = self.run
        if self.line.kind != Entry.Kind.CHARGE:
            return ""
        if not run or not is_complete(run) or run.credits != -self.line.amount:
            return counted(-self.line.amount, "fresh record")
        parts = [f"{counted(run.size, 'row')}: {breakdown(run.tally)}"]
        if run.quota_used:
            parts.append(f"{grouped(run.quota_used)} of the fresh used free daily lookups")
        if run.with_filings:
            parts.append("with return filing")
        return "; ".join(parts)


def is_complete(run: Run) -> bool:
    """Whether every row has its answer, so that resuming would not change its tally."""
    return run.state == Run.State.DONE and not run.tally.get(DEFERRED) and not run.tally.get(FAILED)


def with_runs(lines: list[tuple[Line, int]]) -> list[StatementRow]:
    runs = Run.objects.defer("sheets").in_bulk({line.reference for line, _ in lines}, field_name="key")
    return [StatementRow(line, balance, runs.get(line.reference)) for line, balance in lines]


def lines_of(account: Account, before: int | None, size: int) -> list[StatementRow]:
    return with_runs(billing.page(account, before, size))


@require_safe
@login_required
def statement(request: HttpRequest) -> HttpResponse:
    before = request.GET.get("before", "")
    before_entry = int(before) if before.isascii() and before.isdigit() and len(before) < 18 else None
    lines = lines_of(ledger.account_of(signed_in(request)), before_entry, billing.PAGE + 1)
    older = lines[billing.PAGE - 1].line.last_entry if len(lines) > billing.PAGE else None
    return render(
        request, "dashboard/statement.html", {"lines": lines[: billing.PAGE], "older": older, "before": before}
    )


@require_safe
@login_required
def line(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Line, pk=pk, account__user=signed_in(request))
    context: dict[str, Any] = {"line": found}
    if found.kind != Entry.Kind.CHARGE:
        context["entry"] = Entry.objects.select_related("lot").get(pk=found.last_entry)
    elif run := Run.objects.filter(key=found.reference).first():
        entries = Entry.objects.filter(reference=run.key, pk__range=(found.first_entry, found.last_entry))
        paid = run.lookups.filter(hold__in=entries.values("hold")).order_by("kind", "priority")
        page = Paginator(paid.values("gstin", "kind", "snapshot__legal_name"), 200).get_page(request.GET.get("page"))
        context |= {
            "run": run,
            "on_other_lines": run.credits + found.amount,
            "paid": page,
            "page": page.number,
            "pages": page.paginator.num_pages,
        }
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
    lines = list(account.lines.order_by("last_entry"))
    balances = accumulate(line.amount for line in lines)
    for group in sql.chunks(list(zip(lines, balances, strict=True)), 500):
        for row in with_runs(group):
            when = timezone.localtime(row.line.updated_at).replace(microsecond=0)
            title = row.run.title if row.run else ""
            yield [when, row.line.label, title, row.paid_for, row.line.amount, row.balance]
