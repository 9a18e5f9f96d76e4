"""How tall a row must be to show its wrapped text. A spreadsheet program may not work that out when it opens a file."""

from functools import lru_cache

LINE_HEIGHT = 15  # points, for 11-point type
TALLEST = 409  # Excel's limit
NARROW = set(" .,:;'’()-/fijlrtI")
WIDEST = set("MWmw@%")


def width_of(character: str) -> float:
    """In digits, the unit of a column's width. It errs on the wide side, since fonts differ."""
    if character in NARROW:
        return 0.7
    if character in WIDEST:
        return 1.8
    if character.isupper() or not character.isascii():
        return 1.35
    return 1.05


@lru_cache(maxsize=4096)
def word_width(word: str) -> float:
    return sum(map(width_of, word))


@lru_cache(maxsize=4096)
def lines_needed(text: str, column_width: float) -> int:
    room = column_width - 1  # a cell has margins
    lines = 1
    used = 0.0
    for word in text.split():
        width = word_width(word)
        if used and used + width > room:
            lines += 1
            used = 0
        used += width
        while used > room:  # a word wider than the column is broken
            lines += 1
            used -= room - 1
        used += width_of(" ")
    return lines


def row_height(lines: int) -> int:
    return min(lines * LINE_HEIGHT + 3, TALLEST)
