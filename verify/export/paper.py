"""The working paper: Summary, Exceptions, Changes, then every input row beside our columns."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import groupby
from operator import itemgetter
from typing import IO, Any

from django.utils import timezone
from openpyxl import Workbook
from openpyxl.styles import Alignment

from verify import verdicts
from verify.engine import rows
from verify.export.sheets import Sheet, bold
from verify.export.table import COLUMNS, values
from verify.findings import OUTCOMES
from verify.intake.cells import unpack
from verify.models import Run

RECORD = ["Legal name", "Trade name", "Status", "Taxpayer type", "Address", "Registered on", "Cancelled from"]
ANSWER = ["GSTIN", "Verdict", "Reason", *RECORD, "Checked at", "Source", "Outcome", "Credits"]
INVOICE = ["Name in books", "Invoice", "Invoice date", "Tax"]
WRAPPED = Alignment(wrap_text=True)
CAVEAT = "A lookup shows a registration on the day it was checked. It does not establish a right to input tax credit."


def write_paper(run: Run, file: IO[bytes]) -> None:
    workbook = Workbook(write_only=True)
    summary(Sheet(workbook, "Summary", [30, 18, 20, 22]), run)
    exceptions = run.rows.filter(verdict__lt=verdicts.OK).order_by(*rows.WORST_FIRST)
    columns = [
        "Row",
        "Verdict",
        "Input",
        *(INVOICE if run.sheets else ()),
        "Reason",
        "Legal name",
        "Status",
        "Checked at",
    ]
    table(workbook, "Exceptions", [], columns, rows.in_order(run, exceptions))
    if run.origin in (Run.Origin.WATCHLIST, Run.Origin.RECHECK):
        columns = ["Row", "GSTIN", "Legal name", "Change", "Verdict", "Status", "Cancelled from", "Checked at"]
        table(workbook, "Changes", [], columns, rows.changed(run, run.size))
    for index, of_sheet in groupby(rows.every(run), key=lambda row: row.item.sheet):
        about: dict[str, Any] = run.sheets[index] if run.sheets else {"name": "", "headings": []}
        theirs = about["headings"] if about["headings"] != ["Column 1"] else []
        columns = [*ANSWER, *(["Tax"] if about.get("columns", {}).get("tax") else []), "Row"]
        table(workbook, about["name"], theirs, columns if theirs else ["Row", "Input", *ANSWER], of_sheet)
    workbook.save(file)


def table(
    workbook: Workbook, title: str, theirs: Sequence[str], ours: Sequence[str], shown: Iterable[rows.Shown]
) -> None:
    widths = [
        34 if "name" in name.lower() or name == "Particulars" else 19 if "GST" in name.upper() else 15
        for name in theirs
    ]
    sheet = Sheet(workbook, title, [*widths, *(COLUMNS[name] for name in ours)])
    sheet.header(theirs, ours)
    pick, width = itemgetter(*map(list(COLUMNS).index, ours)), len(theirs)
    to_read = title in ("Exceptions", "Changes")
    for row in shown:
        own = unpack(row.item.cells)[:width] if width else []
        cells = pick(values(row))
        if to_read:  # styled cells are slow to write, so the sheets of every row go without
            cells = [
                sheet.text(one, alignment=WRAPPED) if isinstance(one, str) and len(one) > 50 else one for one in cells
            ]
        sheet.append([*own, *[None] * (width - len(own)), *cells])
    sheet.finish()


def summary(sheet: Sheet, run: Run) -> None:
    sheet.sheet.sheet_view.showGridLines = False
    sheet.append([sheet.text("Supplier GST check", font=bold(16))])
    for line in summary_lines(run):
        heading = line and line[0] in ("Verdict", "Outcome")
        style = {"font": bold()}
        right = [sheet.text(name, alignment=Alignment(horizontal="right"), **style) for name in line[1:] if heading]
        sheet.append([sheet.text(line[0], **style), *right] if heading else line)


def summary_lines(run: Run) -> Iterator[list[Any]]:
    tally, taxed = (run.tally, bool(run.tally.get("taxed") or any(key.startswith("unread") for key in run.tally)))
    sources = run.lookups.exclude(snapshot=None).values_list("snapshot__source", flat=True).distinct()
    yield [verdicts.headline(tally)]
    if run.state != Run.State.DONE:
        yield ["This run had not finished when the paper was made."]
    if tally.get("samples"):
        yield ["It includes samples: invented businesses, not registry records."]
    yield []
    yield ["List", run.title]
    if run.own_gstin:
        yield ["Your GSTIN", run.own_gstin]
    yield ["Run at (India time)", timezone.localtime(run.created_at).replace(microsecond=0)]
    yield ["Source", ", ".join(sorted(sources)) or "Offline checks only"]
    yield ["Rows", run.size]
    yield ["Credits used", run.credits]
    if run.quota_used:
        yield ["Free daily lookups used", run.quota_used]
    if taxed:
        yield ["Tax at stake (₹)", Decimal(tally.get("tax_problem", 0)) / 100]
    yield []
    yield ["Verdict", "Rows", *(["Tax (₹)", "Rows with unread tax"] if taxed else [])]
    for word, label in zip(verdicts.WORDS[:4], verdicts.LABELS, strict=False):
        tax = [Decimal(tally.get(f"tax_{word}", 0)) / 100, tally.get(f"unread_{word}", 0)]
        yield [label, tally.get(word, 0), *(tax if taxed else [])]
    yield []
    yield ["Outcome", "Rows"]
    yield from ([label, tally[outcome]] for outcome, label in OUTCOMES.items() if tally.get(outcome))
    yield []
    for about in run.sheets:
        for why, count in about.get("left_out", {}).items():
            yield [f"Left out of {about['name'] or 'the file'}: {why} ({count})"]
    yield [CAVEAT]
