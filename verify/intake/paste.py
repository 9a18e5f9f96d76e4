import re

from verify.intake.items import MAX_ROWS, Listing, too_many_rows
from verify.intake.numbers import plain, read_numbers

HEADING = re.compile(r"\D*\b(?:GSTINS?|GST ?(?:NO|NUMBER)S?)\b\D*")
MAX_CHARACTERS = MAX_ROWS * 400


def read_paste(text: str) -> Listing:
    """A row for each number, and for each other line but empty ones and a heading at the top."""
    lines = [line for line in text.splitlines() if plain(line).strip()]
    if len(lines) > 1 and HEADING.fullmatch(plain(lines[0][:500])) and read_numbers(lines[0])[0].gstin == "":
        del lines[0]
    if len(lines) > MAX_ROWS or len(text) > MAX_CHARACTERS:
        raise too_many_rows()
    items = [item for line in lines for item in read_numbers(line)]
    if len(items) > MAX_ROWS:
        raise too_many_rows()
    return Listing(items)
