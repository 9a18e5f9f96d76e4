"""A file's sheets -> one listing, with an account of how each table was read."""

import re
from collections import Counter
from typing import Any

from verify.intake import headings
from verify.intake.cells import Sheet
from verify.intake.header import has_number
from verify.intake.items import MAX_ROWS, Item, Listing, Refused, Unreadable, too_many_rows
from verify.intake.layout import Table, tables_on
from verify.intake.scan import scan
from verify.intake.table import Line, read_table
from verify.text import one_line

MAX_COLUMNS = 1000
NO_ROWS = "This file has a GSTIN heading, but no GSTIN under it. Check that the period you exported has invoices."
NO_GSTINS = "No column of GSTINs was found in this file. Upload one that lists each supplier's GSTIN."
TALLY = (
    "This Tally register has no GSTIN column. In Tally, open the register's Columnar view (F8), "
    "turn on the party's GSTIN/UIN, and export it again."
)

# A table's index, as text -> the columns the user chose for it, or None to leave it out.
Choices = dict[str, headings.Columns | None]


def read_sheets(sheets: list[Sheet], choices: Choices) -> Listing:
    tables = [table for sheet in sheets for table in tables_on(sheet)]
    headed = any(table.paths and (table.gstin_columns or len(tables) > 1) for table in tables)
    readable = [is_readable(table, headed) for table in tables]
    # Above a table with no GSTIN column, such as one party's ledger, the number may be that party's.
    owners = (
        table.own_gstin for table in tables if table.gstin_columns or any(map(headings.GSTIN.search, table.names))
    )
    listing = Listing([], own_gstin=next(filter(None, owners), ""))
    aside = [is_aside(table) for table in tables]
    only_aside = all(set_aside for set_aside, can in zip(aside, readable, strict=True) if can)
    lines: list[Line] = []
    left_out = [Counter[str]() for _ in tables]
    for index, table in enumerate(tables):
        listing.sheets.append(about := {"name": one_line(table.sheet.name, 60), "used": False})
        if not readable[index]:
            continue
        chosen = choices.get(str(index), None if aside[index] and not only_aside else {})
        if chosen and not set(chosen.get("gstin", ())) <= set(table.gstin_columns):
            raise Refused("The column you chose for the GSTIN holds none, so nothing was changed.")
        table.columns |= chosen or {}
        about |= describe(table) | {"used": chosen is not None}
        if chosen is not None:
            if not table.sheet.pasted:  # only a preview says that the rules for suppliers are skipped
                listing.customers |= bool(headings.CUSTOMER.search(table.name_of("gstin")))
            listing.from_portal |= any("trade legal name" in name for name in table.names)
            for line in read_table(table, index, left_out[index]):
                lines.append(line)
                if len(lines) > 2 * MAX_ROWS:
                    raise too_many_rows()
    keep(listing, without_totals(lines, left_out), left_out)
    if not listing.items:
        raise Refused("No rows are left with those choices. Tick at least one sheet.") if choices else empty(tables)
    return listing


def is_readable(table: Table, headed: bool) -> bool:
    if table.sheet.pasted:
        return bool(table.sheet.rows)
    return bool(table.gstin_columns and (table.paths or not headed or is_list(table)))


def is_aside(table: Table) -> bool:
    """Whether it waits in the preview, unticked."""
    if table.sheet.pasted:
        return False
    return any(map(headings.ASIDE.search, [*table.names[:2], table.sheet.name]))


def empty(tables: list[Table]) -> Unreadable:
    names = [name for table in tables for name in table.names]
    if any(map(headings.GSTIN.search, names)):
        return Unreadable(NO_ROWS)
    return Unreadable(TALLY if any(name.startswith(("vch ", "particulars")) for name in names) else NO_GSTINS)


def is_list(table: Table) -> bool:
    """Beside tables that have headers, one with none is data only if it is mostly numbers, and no cover sheet."""
    rows = table.sheet.rows[:200]
    return not table.own_gstin and 2 * sum(has_number(row) for _, row in rows) > len(rows)


def describe(table: Table) -> dict[str, Any]:
    width = max(len(row) for _, row in table.sheet.rows)
    if width > MAX_COLUMNS and len(table.paths) > 1:
        raise Refused(f"A table may have up to {MAX_COLUMNS:,} columns. Delete those you do not need.")
    width = 1 if width > MAX_COLUMNS else width  # a list on one long line
    paths = table.paths + [[] for _ in range(width - len(table.paths))]
    return {
        "headings": [heading(path) or f"Column {place}" for place, path in enumerate(paths, 1)],
        "header_line": table.sheet.rows[table.start - 1][0] if table.start else 0,
        "columns": table.columns,
        "gstin_columns": [place for place in table.gstin_columns if place < width],
    }


def heading(path: list[str]) -> str:
    """A group such as "Invoice Details" adds nothing to its columns' names; "Original" or "CGST" does."""
    groups = [
        re.sub(r"(?i) details$", "", group)
        for group in path[:-1]
        if not re.match(r"(?i)(?!original).*(details|tax amount)$", group)
    ]
    return one_line(" ".join(groups + path[-1:]), 100)


def number_in(item: Item) -> str:
    """Valid or mistyped, without the words around it."""
    return item.gstin or "".join(scan(item.input).numbers)


def without_totals(lines: list[Line], left_out: list[Counter[str]]) -> list[Line]:
    """A total stays if its number would otherwise go unchecked."""
    if not any(line.is_total for line in lines):
        return lines
    checked = {number_in(line.item) for line in lines if not line.is_total}
    kept = []
    for line in lines:
        if line.is_total:
            number = number_in(line.item)
            if number in checked:
                left_out[line.item.sheet]["total"] += 1
                continue
            checked.add(number)
        kept.append(line)
    return kept


def keep(listing: Listing, lines: list[Line], left_out: list[Counter[str]]) -> None:
    amended = {line.amends for line in lines if line.amends and line.item.gstin}
    # If every row has the number in the title, the title names the supplier and not the owner.
    if all(line.item.gstin == listing.own_gstin for line in lines):
        listing.own_gstin = ""
    for item, document, amends, _ in lines:
        if item.gstin and item.gstin == listing.own_gstin:
            left_out[item.sheet]["row with your own GSTIN"] += 1
        elif document and not amends and (document in amended or (*document[:3], None) in amended):
            left_out[item.sheet]["original replaced by its amendment"] += 1
        else:
            listing.items.append(item)
    if len(listing.items) > MAX_ROWS:
        raise too_many_rows()
    kept = Counter(item.sheet for item in listing.items)
    for index, about in enumerate(listing.sheets):
        about |= {"rows": kept[index], "left_out": dict(left_out[index])}
