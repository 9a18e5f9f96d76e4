"""The working paper: Summary, Exceptions, Changes, then every input row beside our columns."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import IO, Any

from openpyxl import Workbook
from openpyxl.styles import Alignment

from verify import verdicts
from verify.engine import rows
from verify.export.sheets import Sheet
from verify.export.summary import write_summary
from verify.export.table import COLUMNS, values
from verify.intake.cells import unpack
from verify.models import Run

RECORD = ["Legal name", "Trade name", "Status", "Taxpayer type", "Address", "Registered on", "Cancelled from"]
ANSWER = ["GSTIN", "Verdict", "Reason", *RECORD, "Checked at", "Source", "Outcome", "Credits"]
INVOICE = ["Name in books", "Invoice", "Invoice date", "Tax"]
WRAPPED = Alignment(wrap_text=True)


def write_paper(run: Run, file: IO[bytes]) -> None:
    workbook = Workbook(write_only=True)
    write_summary(Sheet(workbook, "Summary", [30, 18, 20, 22]), run)
    exceptions = run.rows.filter(verdict__lt=verdicts.OK).order_by(*rows.WORST_FIRST)
    has_columns = any(about.get("headings") for about in run.sheets)
    columns = [
        "Row",
        "Verdict",
        "Input",
        *(INVOICE if has_columns else ()),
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
        if run.rows.filter(sheet=index, cells="").exists():  # a line's second number has no cells to show it
            columns.append("Input")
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
