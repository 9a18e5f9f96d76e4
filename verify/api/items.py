"""A request's items, read as a file's rows are."""

from datetime import timedelta
from typing import Any, NamedTuple

from verify.intake.items import Item
from verify.intake.numbers import read_numbers
from verify.intake.table import read_fields, read_tax
from verify.text import one_line

# An item's key -> the column of a file that it stands for.
COLUMNS = {
    "name": "name",
    "pan": "pan",
    "invoice": "invoice",
    "invoice_date": "date",
    "reverse_charge": "reverse_charge",
    "tax": "tax",
}
KNOWN = {"gstin", "max_age_days", "filings", *COLUMNS}
LONGEST = 300  # characters of a GSTIN's text


class Request(NamedTuple):
    item: Item
    max_age: timedelta | None = None
    filings: bool = False
    ignored: tuple[str, ...] = ()  # keys that mean nothing here
    malformed: bool = False  # the item's fault is not its GSTIN's


def read_request(sent: Any) -> Request:
    if not isinstance(sent, dict) or not isinstance(sent.get("gstin"), str):
        return Request(Item("", fault='An item must be an object with a "gstin" text.'), malformed=True)
    item, *more = read_numbers(sent["gstin"][:LONGEST])
    if more or not (item.gstin or item.fault):
        return Request(Item(one_line(sent["gstin"], LONGEST), fault="An item must hold exactly one GSTIN."))
    if fault := wrong_type(sent):
        return Request(Item(item.input, fault=fault), malformed=True)
    cells = {column: sent.get(key) for key, column in COLUMNS.items()}
    read_fields(item, cells)
    read_tax(item, [cells["tax"]], credit_note=False)
    days = sent.get("max_age_days")
    max_age = None if days is None else timedelta(min(days, 30))
    ignored = tuple(one_line(key, 60) for key in sent if key not in KNOWN)
    return Request(item, max_age, bool(sent.get("filings")), ignored)


def wrong_type(sent: dict[str, Any]) -> str:
    days = sent.get("max_age_days")
    if days is not None and not (type(days) in (int, float) and days >= 0):
        return "max_age_days must be a number, 0 or more."
    if not isinstance(sent.get("filings"), bool | None):
        return "filings must be true or false."
    for key in COLUMNS:
        if isinstance(sent.get(key), list | dict):
            return f"{key} must be a single value."
    return ""
