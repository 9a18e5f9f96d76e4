"""Pasted text -> a listing. Columns are read as a file's are, and anything else a line at a time."""

from collections import Counter
from contextlib import suppress

from verify.intake import header, headings
from verify.intake.delimited import DELIMITERS, read_delimited
from verify.intake.items import MAX_ROWS, Item, Listing, Unreadable, too_many_rows
from verify.intake.listing import read_sheets
from verify.intake.numbers import DIGIT, PASSED_OVER, read_text, without_number
from verify.intake.scan import plain

MAX_CHARACTERS = MAX_ROWS * 400


def read_paste(text: str) -> Listing:
    if len(text) > MAX_CHARACTERS:
        raise too_many_rows()
    lines = [line for line in text.splitlines() if plain(line).strip()]
    if delimiter := delimiter_of(lines):
        # What only looked like a table, such as text with a stray quotation mark, still has its lines.
        with suppress(Unreadable):
            sheet = read_delimited(text, delimiter)
            return read_sheets([sheet._replace(pasted=True)], {})
    return read_lines(lines)


def delimiter_of(lines: list[str]) -> str:
    """What parts the columns, or "" if there are none. Commas also part a list, so they need a row of headings."""
    if any("\t" in line.lstrip() for line in lines):
        return "\t"
    for line in lines[: header.WITHIN]:
        if "GST" not in line.upper():
            continue
        for delimiter in DELIMITERS:
            cells = line[:5000].split(delimiter)
            if len(cells) > 1 and any(map(is_heading, cells)) and header.score(cells) > 2:
                return delimiter
    return ""


def is_heading(line: str) -> bool:
    """Whether it names GSTINs and holds none."""
    return not DIGIT.search(line) and headings.GSTIN.search(headings.plain(line[:200])) is not None


def read_lines(lines: list[str]) -> Listing:
    """A row for each number, and for each other line but a heading."""
    if len(lines) > MAX_ROWS + 1:
        raise too_many_rows()
    heading = None
    if len(lines) > 1 and is_heading(lines[0]):
        heading = lines[0]
    items: list[Item] = []
    left_out = Counter[str]()
    for line in lines:
        if line == heading:
            left_out["heading"] += 1
            continue
        reading = read_text(line)
        items += reading.items or [without_number(line)]
        if len(items) > MAX_ROWS:
            raise too_many_rows()
        if reading.items and reading.passed_over:
            left_out[PASSED_OVER] += reading.passed_over
        # A line with one number is kept whole, as its row's input.
        if len(reading.items) > 1 and reading.plain_words:
            left_out["other text on a line of several numbers"] += 1
    if not left_out:
        return Listing(items)
    return Listing(items, [{"name": "", "used": True, "headings": [], "rows": len(items), "left_out": dict(left_out)}])
