"""The rows of one table -> items. What is left out is counted, and what cannot be read is said on its row."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from verify.gstin import PAN, is_valid
from verify.intake import cells
from verify.intake.cells import Cell, Sheet, is_empty, text
from verify.intake.headings import plain
from verify.intake.items import Item
from verify.intake.layout import Layout, joined
from verify.intake.numbers import holds_number, read_numbers
from verify.text import one_line

TOTAL = re.compile(
    r"\W*(?:(?:grand|sub|net|page)\W*)?totals?\b(?:\W*| (?:for|of) .*)|(?:opening|closing) balance", re.I
)
CREDIT_NOTE = re.compile(r"credit ?(?:note|memo)|vendor credit|^cr?n$|^cr\.? note|purchase return", re.I)
YES = {"y", "yes", "true", "1"}
CELLS_KEPT = 5  # times for one line, however many numbers it holds

Document = tuple[str, bool, str, date | None]  # the supplier, whether it is a credit note, its number and date


class Line(NamedTuple):
    item: Item
    document: Document
    amends: Document | None


def read_table(sheet: Sheet, index: int, layout: Layout, left_out: Counter[str]) -> Iterator[Line]:
    above = {joined(row) for _, row in sheet.rows[: layout.start]}
    place = {field: places[0] for field, places in layout.columns.items() if places}
    width = len(layout.paths)
    bare_c = "type" in place and bool(re.search("note|document", plain(" ".join(layout.paths[place["type"]]))))
    for line, row in sheet.rows[layout.start :]:
        value = {field: row[at] for field, at in place.items() if at < len(row)}
        # With no header, or a header of one word, a line is read as a pasted one is.
        items = read_numbers(text(value.get("gstin")) if "gstin" in place and width != 1 else joined(row))
        first, kind = items[0], text(value.get("type"))
        shifted = sheet.delimited and 1 < width < len(row)
        if not first.gstin and width > 1 and (shifted or len(layout.gstin_columns) == 1):
            strays = [cell for cell in row if isinstance(cell, str) and is_valid(cell.strip().upper())]
            if strays and (shifted or not holds_number(first.input)):
                items, shifted = read_numbers(strays[0]), True
                first = items[0]
        if why := why_left_out(first, row, value, width, above):
            left_out[why] += 1
            continue
        credit_note = bool(CREDIT_NOTE.search(kind)) or (bare_c and kind.lower() in ("c", "credit"))
        if shifted:
            first.notes = "This row's cells do not line up with the header, so only its GSTIN was read.\n"
            first.tax_unread = "tax" in place
        else:
            read_fields(first, value)
            read_tax(first, [row[at] for at in layout.columns.get("tax", ()) if at < len(row)], credit_note)
        first.sheet, first.line = index, line
        first.cells = cells.pack(row) if len(items) <= CELLS_KEPT else ""
        original = text(value.get("original_invoice")).upper()
        amends = (first.gstin, credit_note, original, cells.day(value.get("original_date"))) if original else None
        yield Line(first, (first.gstin, credit_note, first.invoice.upper(), first.invoice_date), amends)
        for other in items[1:]:  # the tax stays with the first, so that it counts once
            same_line = {"input": other.input, "gstin": other.gstin, "fault": other.fault, "repair": other.repair}
            yield Line(replace(first, tax=None, tax_unread=False, **same_line), ("", False, "", None), None)  # type: ignore[arg-type]


def why_left_out(item: Item, row: list[Cell], value: dict[str, Cell], width: int, above: set[str]) -> str:
    if text(value.get("invoice")).lower().endswith("-total"):
        return "total"
    if (not item.gstin or item.input != item.gstin or len(row) < 3) and joined(row) in above:
        return "repeated heading"
    if item.gstin or holds_number(item.input):
        return ""
    filled = [cell for cell in row if not is_empty(cell)]
    if any(isinstance(cell, str) and len(cell) < 80 and TOTAL.fullmatch(cell.strip()) for cell in filled):
        return "total"
    if width < 3 or not all(is_empty(value.get(field)) for field in ("name", "invoice")):
        return ""
    if len(filled) == 1 and len(text(filled[0]).split()) > 2:
        return "line of text"
    only_sums = filled and not item.input and all(cells.paise(cell) is not None for cell in filled)
    return "total" if only_sums and "name" in value and is_empty(value.get("date")) else ""


def quoted(cell: Cell) -> str:
    return f"“{one_line(text(cell), 40)}”"


def read_fields(item: Item, value: dict[str, Cell]) -> None:
    if not is_empty(name := value.get("name")):
        item.name = one_line(text(name), 200)
    if not is_empty(invoice := value.get("invoice")):
        item.invoice = one_line(text(invoice), 60)
    item.reverse_charge = text(value.get("reverse_charge")).lower() in YES
    if not is_empty(pan := value.get("pan")):
        item.pan = letters if re.fullmatch(PAN, letters := "".join(text(pan).upper().split())) else ""
        item.notes += "" if item.pan else f"The PAN {quoted(pan)} could not be read.\n"
    if not is_empty(day := value.get("date")):
        item.invoice_date = cells.day(day)
        item.notes += "" if item.invoice_date else f"The date {quoted(day)} could not be read (the day comes first).\n"


def read_tax(item: Item, parts: list[Cell], credit_note: bool) -> None:
    parts = [cell for cell in parts if not is_empty(cell)]
    amounts = [cells.paise(cell) for cell in parts]
    if None in amounts:
        item.tax_unread = True
        item.notes += f"The tax {quoted(parts[amounts.index(None)])} could not be read, so no total includes it.\n"
    elif amounts:
        tax = sum(filter(None, amounts))
        item.tax = -abs(tax) if credit_note else tax
