"""The rows of one table -> items. What is left out is counted, and what cannot be read is said on its row."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from verify.gstin import PAN
from verify.intake import cells, headings
from verify.intake.cells import Cell, is_empty, text
from verify.intake.filler import Filler
from verify.intake.items import Item
from verify.intake.kinds import readers_for, with_types
from verify.intake.layout import Table, joined
from verify.intake.numbers import PASSED_OVER, find_numbers, read_text
from verify.intake.picker import Picker
from verify.text import one_line

CREDIT_NOTE = r"credit ?(?:note|memo)|vendor credit|^cr?n$|^cr\.? note|purchase return|^isdcn?$"
YES = {"y", "yes", "true", "1"}

Document = tuple[str, bool, str, date | None]  # the supplier, whether it is a credit note, its number and date


class Line(NamedTuple):
    item: Item
    document: Document | None = None
    amends: Document | None = None
    is_total: bool = False  # it stays only if no other row has its number


def read_table(table: Table, index: int, left_out: Counter[str]) -> Iterator[Line]:
    for line, item in above_the_rows(table, left_out):
        yield Line(replace(item, sheet=index, line=line))
    place = {field: places[0] for field, places in table.columns.items() if places}
    picker = Picker(table, left_out)
    filler = Filler(table)
    readers = readers_for(table)
    reduces = reducing_types(table)
    overflowing = too_wide(table)
    month_first = "date" in place and dates_have_month_first(table, place["date"])
    distributed = any(map(headings.DISTRIBUTOR.search, [headings.plain(table.sheet.name), table.name_of("gstin")]))
    for line, row in table.sheet.rows[table.start :]:
        value = {field: row[at] for field, at in place.items() if at < len(row)}
        items, shifted, whole = picker.party_numbers(line, row, overflows=line in overflowing)
        first = items[0]
        negative = bool(reduces.search(text(value.get("type"))))
        if shifted:
            first.notes = "This row's cells do not line up with the header, so only its GSTIN was read.\n"
            first.tax_unread = "tax" in place
        else:
            read_fields(first, value)
            read_tax(first, [row[at] for at in table.columns.get("tax", ()) if at < len(row)], negative)
        why = filler.why(first, row, value)
        if why == "total" and find_numbers(first.input):
            for item in items:
                yield Line(from_a_total(item, index, line), is_total=True)
        elif why:
            left_out[why] += 1
        else:
            if month_first and first.invoice_date and cells.in_figures(value["date"]):
                first.invoice_date = None
                first.notes += f"The date {quoted(value['date'])} could not be read: its column has the month first.\n"
            first.sheet = index
            first.line = line
            first.distributed = distributed
            first.cells = cells.pack(row if shifted else with_types(row, readers))
            original = text(value.get("original_invoice")).upper()
            amends = (first.gstin, negative, original, cells.day(value.get("original_date"))) if original else None
            yield Line(first, (first.gstin, negative, first.invoice.upper(), first.invoice_date), amends)
            for other in items[1:]:
                yield Line(on_the_same_line(first, other))
        if not whole:
            for other in picker.other_numbers(row, items):
                yield Line(replace(other, sheet=index, line=line))


def from_a_total(item: Item, sheet: int, line: int) -> Item:
    """Its tax may already be on the rows that it adds up, so it is not counted again."""
    kept = replace(item, sheet=sheet, line=line)
    if item.tax:
        kept.tax = None
        kept.tax_unread = True
        kept.notes += "This row is a total, so its GSTIN was checked but its tax was not counted.\n"
    return kept


def on_the_same_line(first: Item, other: Item) -> Item:
    """The tax and the user's own cells stay with the first number, so that they count once."""
    shared = replace(first, tax=None, tax_unread=False, cells="")
    return replace(shared, input=other.input, gstin=other.gstin, fault=other.fault, repair=other.repair)


def above_the_rows(table: Table, left_out: Counter[str]) -> Iterator[tuple[int, Item]]:
    """The numbers in a paste's title, with their lines. A file's are counted, but for its owner's."""
    pasted = table.sheet.pasted
    for line, row in table.sheet.rows[: table.top]:
        reading = read_text(joined(row))
        for item in reading.items:
            if pasted:
                yield line, item
            elif item.fault or item.gstin != table.own_gstin:
                left_out["GSTIN above the headings"] += 1
        if pasted and not reading.items:
            left_out["line above the headings"] += 1
        elif pasted and reading.passed_over:
            left_out[PASSED_OVER] += reading.passed_over
    if pasted and table.start:
        left_out["heading"] += table.start - table.top


def reducing_types(table: Table) -> re.Pattern[str]:
    """What marks a row whose tax reduces the credit. A buyer books a supplier's credit note as a debit note."""
    heading = table.name_of("type")
    more = (
        "|debit note"
        if re.search("voucher|vch", heading)
        else "|^c$|^credit$"
        if re.search("note|doc", heading)
        else ""
    )
    return re.compile(CREDIT_NOTE + more, re.IGNORECASE)


def too_wide(table: Table) -> set[int]:
    """The lines of a text file on which a comma that was not quoted has pushed cells to the right."""
    widths, rows = table.sheet.widths, table.sheet.rows
    if not widths or len(table.paths) < 2:
        return set()
    expected = max(len(table.paths), widths[rows[table.start - 1][0]])
    # Some programs end every row but the header with a delimiter.
    trailing = len(rows) > table.start + 1 and all(widths[line] > expected for line, _ in rows[table.start :])
    return {line for line, row in rows[table.start :] if widths[line] > expected + trailing or len(row) > expected}


def dates_have_month_first(table: Table, place: int) -> bool:
    """Whether some date in the column must have its month first, and none must have its day first."""
    column = {text(row[place]) for _, row in table.sheet.rows[table.start :] if place < len(row)}
    figures = list(filter(cells.in_figures, column))
    day_first = any(day.day > 12 for day in map(cells.day, figures) if day)
    return any(map(cells.has_month_first, figures)) and not day_first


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
