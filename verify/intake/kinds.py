"""Which columns of a text table hold amounts and dates, so that the working paper can have real ones.

A workbook's cells come typed. In text, 1001 may be an amount or an invoice's number, and only its column tells which.
Whatever is in doubt stays as it was typed.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from datetime import date, datetime

from verify.intake import cells
from verify.intake.cells import Cell, is_empty, text
from verify.intake.layout import Table

Reader = Callable[[str], Cell]

# These see a heading's lower-case words.
DATE = re.compile(r"\b(?:date|dt|dated)\b")
IDENTIFIER = re.compile(
    r"#|\b(?:no|num|number|id|code|ref|reference|hsn|sac|pin|phone|mobile|period|year|name)\b"
    r"|\b(?:invoice|bill|note|voucher|account)$"
)
COUNT = re.compile(r"%|\b(?:rate|qty|quantity)\b")
AMOUNT = re.compile(
    r"\b(?:amount|amt|value|total|taxable|tax|[ics]gst|utgst|cess|tds|tcs|itc|debit|credit|balance|price|gross|net"
    r"|discount|freight|charges|round(?:ed)? ?off)\b"
)
# These see a cell.
LEADING_ZERO = re.compile(r"'|0[0-9]")
POINT_OR_THOUSANDS = re.compile(r"(?<![0-9,.])[1-9][0-9]{0,2}\.[0-9]{3}(?![0-9,.])")  # 118.000
CR_OR_DR = re.compile(r"[cd]\s*r[.\s]*$", re.IGNORECASE)
MONEY = re.compile(r"\.[0-9]{2}\b|[0-9],[0-9]{3}\b|₹")
WHOLE_DATE = re.compile(r"[0-9]{4}\b|[A-Za-z]{3}|^[0-9]{2}/[0-9]{2}/[0-9]{2}$")
TIME = re.compile(r"[T ]+([0-9]{1,2}:.*)")
TIME_FORMATS = ("%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p")
YEARS_AHEAD = 5  # past this, a two-digit year may belong to the last century


def readers_for(table: Table) -> dict[int, Reader]:
    """For each column of amounts, counts or dates, what reads its cells."""
    if table.sheet.widths is None:  # not text
        return {}
    columns = defaultdict(list)
    for _, row in table.sheet.rows[table.start :]:
        for place, cell in enumerate(row):
            columns[place].append(cell)
    names = dict(enumerate(table.names))
    fields = {place: field for field, places in table.columns.items() for place in places}
    readers = {}
    for place, column in columns.items():
        if reader := reader_for(names.get(place, ""), fields.get(place, ""), column):
            readers[place] = reader
    return readers


def reader_for(name: str, field: str, column: list[str]) -> Reader | None:
    if field == "tax":
        return as_tax
    if field == "date" or DATE.search(name):
        # One date with its month first puts the others in doubt: 11/03 may not be in March.
        if any(map(cells.has_month_first, column)):
            return None
        return as_date if field else as_written_date
    if field or IDENTIFIER.search(name):
        return None
    if COUNT.search(name):
        return as_count
    if AMOUNT.search(name):
        return as_amount
    return reader_by_content([cell for cell in dict.fromkeys(column) if not is_empty(cell)])


def reader_by_content(column: list[str]) -> Reader | None:
    """Where the heading does not tell, every cell must."""
    if all(as_amount(cell) is not None for cell in column):
        return as_amount if any(map(MONEY.search, column)) else None
    if all(WHOLE_DATE.search(cell) and as_written_date(cell) for cell in column):
        return as_written_date
    return None


def as_tax(cell: str) -> Cell:
    if LEADING_ZERO.match(cell.strip()) or POINT_OR_THOUSANDS.search(cell):
        return None
    return cells.rupees(cell)


def as_amount(cell: str) -> Cell:
    """Outside the tax, "Cr" may mean crores, or the side of the ledger on which such an amount is positive."""
    if CR_OR_DR.search(cell):
        return None
    return as_tax(cell)


def as_count(cell: str) -> Cell:
    number = as_amount(cell)
    return None if number is None else float(number)


def as_date(cell: str) -> Cell:
    day = cells.day(cell)
    if day is None or century_in_doubt(cell, day):
        return None
    clock = TIME.search(cell)
    if clock is None:
        return day
    for form in TIME_FORMATS:
        try:
            return datetime.combine(day, datetime.strptime(clock[1].strip(), form).time())
        except ValueError:
            continue
    return None


def century_in_doubt(cell: str, day: date) -> bool:
    """01/02/65 reads as 2065, but may be a birthday."""
    return str(day.year) not in cell and day.year > date.today().year + YEARS_AHEAD


def as_written_date(cell: str) -> Cell:
    """A bare number is taken for Excel's count of days only in the invoice date's own column."""
    return as_date(cell) if cells.rupees(cell) is None else None


def with_types(row: list[Cell], readers: dict[int, Reader]) -> list[Cell]:
    """The row with real amounts and dates. A cell that cannot be read stays as it is."""
    typed = list(row)
    for place, reader in readers.items():
        if place < len(row) and (value := reader(text(row[place]))) is not None:
            typed[place] = value
    return typed
