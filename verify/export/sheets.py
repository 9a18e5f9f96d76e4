"""Writing sheets in which text stays text, and dates and amounts are real."""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from verify.text import storable

AMOUNT = r"[>=10000000]##\,##\,##\,##0.00;[>=100000]##\,##\,##0.00;#,##0.00"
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


class Sheet:
    def __init__(self, workbook: Workbook, title: str, widths: Sequence[float]) -> None:
        title = " ".join(re.sub(r"[\\/*?:\[\]']", " ", title).split())[:27] or "Rows"
        self.sheet: Any = workbook.create_sheet(title)
        self.rows, self.headings = 0, list[str]()
        self.formatted: dict[str, Any] = {}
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

    def number(self, value: Any, number_format: str) -> Any:
        """A cell is written as soon as it is yielded, so one for each format serves the whole sheet."""
        if number_format not in self.formatted:
            self.formatted[number_format] = WriteOnlyCell(self.sheet)
            self.formatted[number_format].number_format = number_format
        self.formatted[number_format].value = value
        return self.formatted[number_format]

    def cell(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value) if value[:1] in ("=", "#") or "_x" in value else storable(value) or None
        if isinstance(value, datetime):
            return self.number(value.replace(tzinfo=None), "dd-mm-yyyy hh:mm")
        if isinstance(value, date):
            return self.number(value, "dd-mm-yyyy")
        if isinstance(value, Decimal):
            return self.number(value, AMOUNT)
        if type(value) in (int, float) and not -1e11 < value < 1e11:
            if not -1e15 < value < 1e15:  # Excel would lose its last digits
                return str(int(value) if isinstance(value, float) and math.isfinite(value) else value)
            return self.number(value, "0" if value == int(value) else "0.00")
        return value

    def append(self, values: Iterable[Any]) -> None:
        self.sheet.append(self.cell(value) for value in values)
        self.rows += 1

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
