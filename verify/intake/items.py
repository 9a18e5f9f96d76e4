"""What intake hands on: one item for each row of the user's list."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

MAX_ROWS = 50_000
MAX_LINES = 2 * MAX_ROWS + 5000  # a GSTR-2A has a total under every invoice
MAX_LINE = 25 * MAX_ROWS  # characters: a whole list fits on one line
MAX_CELLS = 3_000_000
MAX_BYTES = 20 * 2**20


class Refused(Exception):
    """The input cannot be used. The message names the cause and the cure."""


class Unreadable(Refused):
    """Refused because of what the file is, not how large: only these use up the daily budget."""


def too_many_rows() -> Refused:
    return Refused(f"A run takes at most {MAX_ROWS:,} rows. Split the list and check each part.")


def too_long() -> Refused:
    return Refused(f"A line may have up to {MAX_LINE:,} characters. Put each number on a line of its own.")


def too_large() -> Refused:
    return Refused(f"A file may be up to {MAX_BYTES >> 20} MB. Save only the register's sheet, or split it.")


def too_many_cells() -> Refused:
    return Refused(
        f"This file spans over {MAX_CELLS:,} cells, often because of a stray cell far below the table "
        "(Ctrl+End finds it). Delete that, or copy the table into a new workbook."
    )


@dataclass(slots=True)
class Item:
    input: str
    gstin: str = ""
    fault: str = ""  # why it is invalid; with neither this nor `gstin`, the row is blank
    repair: str = ""
    name: str = ""
    pan: str = ""
    invoice: str = ""
    invoice_date: date | None = None
    tax: int | None = None  # paise, negative for a credit note
    tax_unread: bool = False
    reverse_charge: bool = False
    distributed: bool = False  # credit passed on by an input service distributor, so the party is one
    notes: str = ""  # what could not be read, a line each
    sheet: int = 0
    line: int = 0
    cells: str = ""  # the user's own columns, packed by `cells.pack`

    @property
    def why_invalid(self) -> str:
        return self.fault + (f" Did you mean {self.repair}?" if self.repair else "")


@dataclass
class Listing:
    items: list[Item]
    sheets: list[dict[str, Any]] = field(default_factory=list)  # how each sheet of a file was read
    own_gstin: str = ""
    customers: bool = False  # a GSTR-1
    from_portal: bool = False
