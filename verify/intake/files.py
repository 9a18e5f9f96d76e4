"""An uploaded file -> a listing. What a file is comes from its content, never from its name."""

import re
from collections import Counter
from typing import Any

from charset_normalizer import from_bytes

from verify.intake import headings
from verify.intake.cells import Sheet
from verify.intake.delimited import read_delimited
from verify.intake.items import MAX_BYTES, MAX_ROWS, Listing, Refused, Unreadable, too_large, too_many_rows
from verify.intake.layout import Layout, find_layout, has_number
from verify.intake.portal import read_portal
from verify.intake.table import Line, read_table
from verify.intake.workbook import read_workbook
from verify.text import one_line

MAX_COLUMNS = 1000
EXPORT = "Export the register as Excel or CSV and upload that."
NOT_TABLES = {
    (b"%PDF",): f"This is a PDF, which cannot be read reliably. {EXPORT}",
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF8"): f"This is a picture. {EXPORT}",
    (b"Rar!", b"7z\xbc\xaf", b"\x1f\x8b"): "This is an archive. Unpack it and upload the file inside.",
    (b"{\\rtf",): "This is a formatted document. Paste its numbers, or save it as plain text.",
}
NO_GSTINS = "No column of GSTINs was found in this file. Upload one that lists each supplier's GSTIN."
TALLY = (
    "This Tally register has no GSTIN column. In Tally, open the register's Columnar view (F8), "
    "turn on the party's GSTIN/UIN, and export it again."
)

# A sheet's index, as text -> the columns the user chose for it, or None to leave it out.
Choices = dict[str, headings.Columns | None]


def read_file(content: bytes, choices: Choices | None = None) -> Listing:
    if len(content) > MAX_BYTES:
        raise too_large()
    return read_sheets(sheets_of(content), choices or {})


def sheets_of(content: bytes) -> list[Sheet]:
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(content)
    for signatures, message in NOT_TABLES.items():
        if content.startswith(signatures):
            raise Unreadable(message)
    decoded = from_bytes(content, threshold=1.0, cp_isolation=["utf_8", "utf_16", "utf_16_le", "cp1252"]).best()
    if decoded is None:
        raise Unreadable(f"This file is neither a workbook nor text. {EXPORT}")
    text = str(decoded)
    if not text.strip():
        raise Unreadable("This file is empty.")
    if re.match(r"\s*(<(\?xml|!doctype|html|table|head|meta|style|envelope)|MIME-Version)", text, re.I):
        raise Unreadable("This is a web page or XML, whatever its name. Open it in Excel and save it as .xlsx.")
    return read_portal(text) if re.match(r"\s*(\{\s*[\"}]|\[\s*\{)", text) else [read_delimited(text)]


def read_sheets(sheets: list[Sheet], choices: Choices) -> Listing:
    layouts = [find_layout(sheet) for sheet in sheets]
    headed = any(layout.paths and layout.gstin_columns for layout in layouts)
    listing = Listing([], own_gstin=next((layout.own_gstin for layout in layouts if layout.own_gstin), ""))
    lines: list[Line] = []
    left_out = [Counter[str]() for _ in sheets]
    for index, (sheet, layout) in enumerate(zip(sheets, layouts, strict=True)):
        about: dict[str, Any] = {"name": one_line(sheet.name, 60), "used": False}
        listing.sheets.append(about)
        if not layout.gstin_columns or (headed and not layout.paths and not is_list(sheet)):
            continue
        chosen = choices.get(str(index), {})
        layout.columns |= chosen or {}
        about |= describe(sheet, layout) | {"used": chosen is not None}
        if chosen is not None:
            note_source(listing, layout)
            for line in read_table(sheet, index, layout, left_out[index]):
                lines.append(line)
                if len(lines) > 2 * MAX_ROWS:
                    raise too_many_rows()
    keep(listing, lines, left_out)
    if listing.items:
        return listing
    if choices:
        raise Refused("No rows are left with those choices. Tick at least one sheet.")
    tally = any(
        headings.plain(" ".join(path)).startswith(("vch ", "particulars")) for one in layouts for path in one.paths
    )
    raise Unreadable(TALLY if tally else NO_GSTINS)


def is_list(sheet: Sheet) -> bool:
    """Beside sheets that have headers, one with none is data only if it is mostly numbers."""
    rows = sheet.rows[:200]
    return 2 * sum(has_number(row) for _, row in rows) > len(rows)


def describe(sheet: Sheet, layout: Layout) -> dict[str, Any]:
    width = max(len(row) for _, row in sheet.rows)
    if width > MAX_COLUMNS and len(layout.paths) > 1:
        raise Refused(f"A table may have up to {MAX_COLUMNS:,} columns. Delete those you do not need.")
    width = 1 if width > MAX_COLUMNS else width  # a list on one long line
    paths = layout.paths + [[] for _ in range(width - len(layout.paths))]
    return {
        "headings": [heading(path) or f"Column {place}" for place, path in enumerate(paths, 1)],
        "header_line": sheet.rows[layout.start - 1][0] if layout.start else 0,
        "columns": layout.columns,
        "gstin_columns": [place for place in layout.gstin_columns if place < width],
    }


def heading(path: list[str]) -> str:
    """A group such as "Invoice Details" adds nothing to its columns' names; "Original" or "CGST" does."""
    groups = [
        re.sub(r"(?i) details$", "", group)
        for group in path[:-1]
        if not re.match(r"(?i)(?!original).*(details|tax amount)$", group)
    ]
    return one_line(" ".join(groups + path[-1:]), 100)


def note_source(listing: Listing, layout: Layout) -> None:
    names = [headings.plain(" ".join(path)) for path in layout.paths]
    chosen = [names[place] for place in layout.columns.get("gstin", ()) if place < len(names)]
    listing.customers |= any(map(headings.CUSTOMER.search, chosen))
    listing.from_portal |= any("trade legal name" in name for name in names)


def keep(listing: Listing, lines: list[Line], left_out: list[Counter[str]]) -> None:
    amended = {line.amends for line in lines if line.amends and line.item.gstin}
    # If every row has the number in the title, the title names the supplier and not the owner.
    if all(line.item.gstin == listing.own_gstin for line in lines):
        listing.own_gstin = ""
    for item, document, amends in lines:
        if item.gstin and item.gstin == listing.own_gstin:
            left_out[item.sheet]["row with your own GSTIN"] += 1
        elif not amends and (document in amended or (*document[:3], None) in amended):
            left_out[item.sheet]["original replaced by its amendment"] += 1
        else:
            listing.items.append(item)
    if len(listing.items) > MAX_ROWS:
        raise too_many_rows()
    kept = Counter(item.sheet for item in listing.items)
    for index, about in enumerate(listing.sheets):
        about |= {"rows": kept[index], "left_out": dict(left_out[index])}
