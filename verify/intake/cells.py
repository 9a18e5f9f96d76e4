"""Reading one cell as text, an amount or a date; and keeping a row's cells for the working paper."""

import json
import math
import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, NamedTuple

from verify.dates import read_date
from verify.text import storable

Cell = Any  # text, a number, a date or None
EMPTY = {"", "-", "--", "–", "—", "na", "n/a", "nil", "null"}
# "?" is what Windows-1252 leaves of ₹.
AMOUNT = re.compile(
    r"(?P<before>[-−(+]?)(?:₹|rs\.?|inr|\?)?(?P<inner>[-−(]?)(?P<digits>[0-9.,]+)\)?(?:/-|₹|inr)?(?P<after>-|[cd]r\.?)?"
)
BARE = re.compile(r"-?[0-9]{1,11}(?:\.[0-9]{1,9})?")
POINT = re.compile(r"(?:[0-9]*|[0-9]{1,3}(?:,[0-9]{2,3})*,[0-9]{3})(?:\.[0-9]*)?")
COMMA = re.compile(r"(?:[0-9]+|[0-9]{1,3}(?:\.[0-9]{2,3})*\.[0-9]{3}),[0-9]{1,2}")
DATE_IN_FIGURES = re.compile(r"([0-9]{1,2})\W([0-9]{1,2})\W[0-9]{2}")
LARGEST = 10**11  # rupees
EXCEL_EPOCH = date(1899, 12, 30)


class Sheet(NamedTuple):
    name: str
    rows: list[tuple[int, list[Cell]]]  # each row that is not blank, with its number in the file
    widths: dict[int, int] | None = None  # in a text file: each line's cells, with the empty ones at its end
    pasted: bool = False  # it gets no preview, so no number in it is set aside on a guess


def text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)


def is_empty(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, str) and cell.strip().lower() in EMPTY)


def paise(cell: Cell) -> int | None:
    """None if it cannot be read."""
    if type(cell) in (int, float):
        if not math.isfinite(cell if isinstance(cell, float) else 0) or abs(cell) >= LARGEST:
            return None
        return int(cell) * 100 if cell == int(cell) else rounded(Decimal(repr(cell)))
    amount = rupees(text(cell))
    return None if amount is None else rounded(amount)


def rupees(typed: str) -> Decimal | None:
    """Exactly as typed, with no rounding. None if it cannot be read."""
    if BARE.fullmatch(typed):  # most are, and this is quicker
        return Decimal(typed)
    match = AMOUNT.fullmatch("".join(typed[:60].lower().split()).lstrip("'"))
    if not match or not match["digits"].strip(".,"):
        return None
    if POINT.fullmatch(match["digits"]):
        amount = Decimal(match["digits"].replace(",", ""))
    elif COMMA.fullmatch(match["digits"]):
        amount = Decimal(match["digits"].replace(".", "").replace(",", "."))
    else:
        return None
    negative = match["before"].strip("+") or match["inner"] or (match["after"] or "d")[0] != "d"
    if amount >= LARGEST:
        return None
    return -amount if negative else amount


def rounded(rupees: Decimal) -> int:
    return int((rupees * 100).to_integral_value(ROUND_HALF_UP))


def day(cell: Cell) -> date | None:
    """None if it cannot be read."""
    if isinstance(cell, date):
        return date(cell.year, cell.month, cell.day) if 1950 <= cell.year < 2100 else None
    if serial := re.fullmatch(r"([3-6][0-9]{4})(\.[0-9]+)?", text(cell)):  # an Excel date that lost its format
        return EXCEL_EPOCH + timedelta(int(serial[1]))
    return read_date(text(cell)[:60].lstrip("'"))


def in_figures(cell: Cell) -> bool:
    """Whether a date is written like 03/11/2026, where only custom says which is the day."""
    return isinstance(cell, str) and DATE_IN_FIGURES.match(cell.strip()) is not None


def has_month_first(cell: Cell) -> bool:
    match = DATE_IN_FIGURES.match(text(cell))
    return match is not None and int(match[1]) <= 12 < int(match[2]) <= 31


def pack(cells: Sequence[Cell]) -> str:
    return storable(ENCODER.encode(cells))


def unpack(packed: str) -> list[Cell]:
    return DECODER.decode(packed) if packed else []


def mark(cell: Cell) -> dict[str, str] | str:
    """What JSON has no type for."""
    if isinstance(cell, Decimal):
        return {"amount": str(cell)}
    if isinstance(cell, date):
        return {"date": cell.isoformat()}
    return str(cell)


def revive(marked: dict[str, str]) -> date | Decimal:
    if "amount" in marked:
        return Decimal(marked["amount"])
    return (datetime if "T" in marked["date"] else date).fromisoformat(marked["date"])


ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=mark)
DECODER = json.JSONDecoder(object_hook=revive)
