"""The working paper: Summary, Exceptions, Changes, then every input row beside our columns."""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import IO, Any

from openpyxl import Workbook

from verify import verdicts
from verify.engine import coverage, rows
from verify.export.sheets import Sheet
from verify.export.summary import write_summary
from verify.export.table import COLUMNS, FIGURES_WIDTH, values
from verify.intake.cells import unpack
from verify.models import Run

RECORD = ["Legal name", "Trade name", "Status", "Taxpayer type", "Address", "Registered on", "Cancelled from"]
ANSWER = ["GSTIN", "Verdict", "Reason", *RECORD, "Checked at", "Source", "Outcome", "Credits"]
INVOICE = ["Name in books", "Invoice", "Invoice date", "Tax"]
WORDY = ["Input", "Name in books", "Invoice", "Reason", "Legal name", "Status", "Change"]


def write_paper(run: Run, file: IO[bytes]) -> None:
    workbook = Workbook(write_only=True)
    write_summary(Sheet(workbook, "Summary", [34, FIGURES_WIDTH, FIGURES_WIDTH, 22]), run)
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
    if coverage.is_recheck(run):
        columns = ["Row", "GSTIN", "Legal name", "Change", "Verdict", "Status", "Cancelled from", "Checked at"]
        table(workbook, "Changes", [], columns, rows.changed(run, run.size))
    for index, of_sheet in groupby(rows.every(run), key=lambda row: row.item.sheet):
        about: dict[str, Any] = run.sheets[index] if run.sheets else {"name": "", "headings": []}
        theirs = about["headings"] if about["headings"] != ["Column 1"] else []
        columns = [*ANSWER, *(["Tax"] if about.get("columns", {}).get("tax") else []), "Row"]
        if run.rows.filter(sheet=index, cells="").exists():  # a line's second number has no cells to show it
            columns.append("Input")
        if not theirs:
            columns = ["Row", "Input", *ANSWER]
        # A tall row is slower to write, so here only a long reason makes one.
        table(workbook, about["name"], theirs, columns, of_sheet, wrapped=["Reason"])
    workbook.save(file)


def own_width(heading: str) -> int:
    if "name" in heading.lower() or heading == "Particulars":
        return 34
    return FIGURES_WIDTH


def table(
    workbook: Workbook,
    title: str,
    theirs: Sequence[str],
    ours: Sequence[str],
    shown: Iterable[rows.Shown],
    wrapped: Collection[str] = WORDY,
) -> None:
    sheet = Sheet(workbook, title, [*map(own_width, theirs), *(COLUMNS[name] for name in ours)])
    sheet.header(theirs, ours)
    pick = itemgetter(*map(list(COLUMNS).index, ours))
    width = len(theirs)
    places = [place for place, name in enumerate(ours, width) if name in wrapped]
    for row in shown:
        own = unpack(row.item.cells)[:width] if width else []
        own += [None] * (width - len(own))
        sheet.append_wrapped([*own, *pick(values(row))], places)
    sheet.finish()
