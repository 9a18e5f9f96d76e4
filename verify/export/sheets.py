"""Writing sheets in which text stays text, and dates and amounts are real."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from verify.export import fitting
from verify.text import storable

GENERAL = "General"
ALIGNMENTS = {
    "plain": Alignment(),
    "top": Alignment(vertical="top"),
    "wrapped": Alignment(vertical="top", wrap_text=True),
}
COLOURS = {
    "problem": ("9C0006", "FFC7CE"),
    "review": ("7A4B00", "FFEB9C"),
    "unchecked": ("404040", "E4E4E4"),
    "ok": ("006100", "C6EFCE"),
}
OURS, THEIRS = PatternFill("solid", fgColor="0B5D56"), PatternFill("solid", fgColor="44505A")
ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")  # Excel would read _x0041_ as "A"


def bold(size: int = 11, color: str = "000000") -> Font:
    return Font("Calibri", size, bold=True, color=color)


def amount_format(amount: Decimal) -> str:
    """Lakhs and crores, with a minus where it is due.

    Only literal commas group digits in twos, and a format takes two conditions at most: too few for the sizes of both
    signs. So each amount gets the format for its own size.
    """
    pairs = (amount.adjusted() - 1) // 2  # the groups of digits before the last three
    digits = "#,##0" if pairs < 2 else r"##\," * pairs + "##0"
    decimals = ".00" if amount == round(amount, 2) else ".00####"
    return f"{digits}{decimals};-{digits}{decimals}"


def formatted(value: Any) -> tuple[Any, str]:
    """The value as a sheet can hold it, and its number format."""
    if value is None or isinstance(value, str):
        return value, GENERAL
    if isinstance(value, datetime):
        return value.replace(tzinfo=None), "dd-mm-yyyy hh:mm"
    if isinstance(value, date):
        return value, "dd-mm-yyyy"
    if isinstance(value, Decimal):
        return value, amount_format(value)
    if type(value) in (int, float) and not -1e11 < value < 1e11:
        if not -1e15 < value < 1e15:  # Excel would lose its last digits
            return str(int(value) if isinstance(value, float) and math.isfinite(value) else value), GENERAL
        return value, "0" if value == int(value) else "0.00"
    return value, GENERAL


class Sheet:
    def __init__(self, workbook: Workbook, title: str, widths: Sequence[float]) -> None:
        title = " ".join(re.sub(r"[\\/*?:\[\]']", " ", title).split())[:27] or "Rows"
        self.sheet: Any = workbook.create_sheet(title)
        self.rows, self.headings = 0, list[str]()
        self.widths = widths
        self.styled_cells: dict[tuple[str, str], Any] = {}
        for place, width in enumerate(widths, 1):
            self.sheet.column_dimensions[get_column_letter(place)].width = width
        self.sheet.page_setup.orientation, self.sheet.page_setup.fitToHeight = "landscape", 0
        self.sheet.sheet_properties.pageSetUpPr.fitToPage = sum(widths) < 260  # any wider, and print is unreadable

    def text(self, value: str, **style: Any) -> Any:
        cell = WriteOnlyCell(self.sheet, ESCAPE.sub("_x005F_", storable(value)))
        cell.data_type = "s"
        for name, setting in style.items():
            setattr(cell, name, setting)
        return cell

    def styled(self, value: Any, number_format: str, alignment: str) -> Any:
        """A cell is written as soon as it is yielded, so one for each style serves the whole sheet."""
        cell = self.styled_cells.get((number_format, alignment))
        if cell is None:
            cell = WriteOnlyCell(self.sheet)
            cell.number_format = number_format
            cell.alignment = ALIGNMENTS[alignment]
            self.styled_cells[number_format, alignment] = cell
        cell.value = value
        return cell

    def cell(self, value: Any, alignment: str = "plain") -> Any:
        value, number_format = formatted(value)
        if isinstance(value, str):
            if value[:1] in ("=", "#") or "_x" in value:
                return self.text(value, alignment=ALIGNMENTS[alignment])
            value = storable(value) or None
        if value is None or (number_format == GENERAL and alignment == "plain"):
            return value  # a cell with no style is much quicker to write
        return self.styled(value, number_format, alignment)

    def append(self, values: Iterable[Any]) -> None:
        self.sheet.append(self.cell(value) for value in values)
        self.rows += 1

    def append_wrapped(self, values: Sequence[Any], places: Collection[int]) -> None:
        """A row that is tall enough to show all of the text in the columns at `places`."""
        texts = [place for place in places if isinstance(values[place], str)]
        lines = max((fitting.lines_needed(values[place], self.widths[place]) for place in texts), default=1)
        if lines == 1:
            self.append(values)
            return
        self.rows += 1
        self.sheet.row_dimensions[self.rows].height = fitting.row_height(lines)
        self.sheet.append(
            self.cell(value, "wrapped" if place in texts else "top") for place, value in enumerate(values)
        )
        del self.sheet.row_dimensions[self.rows]  # it is written, and would only take memory

    def header(self, theirs: Sequence[str], ours: Sequence[str]) -> None:
        self.sheet.freeze_panes, self.headings = "A2", [*("" for _ in theirs), *ours]
        ours = [f"{name} (checked)" if name in theirs else name for name in ours]
        style = {"font": bold(color="FFFFFF"), "alignment": Alignment(vertical="center", wrap_text=True)}
        fills = [THEIRS] * len(theirs) + [OURS] * len(ours)
        self.append([self.text(name, fill=fill, **style) for name, fill in zip([*theirs, *ours], fills, strict=True)])

    def finish(self) -> None:
        self.sheet.auto_filter.ref = f"A1:{get_column_letter(len(self.headings))}{self.rows}"
        letter = get_column_letter(self.headings.index("Verdict") + 1)
        for word, (ink, paper) in COLOURS.items():
            rule = CellIsRule("equal", [f'"{word}"'], font=Font(color=ink), fill=PatternFill(bgColor=paper))
            self.sheet.conditional_formatting.add(f"{letter}2:{letter}{self.rows + 1}", rule)
