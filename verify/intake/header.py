"""Finds a table's header: under title rows, and over several rows where cells are merged."""

import re

from verify.intake import headings
from verify.intake.cells import Cell, is_empty, text
from verify.intake.numbers import holds_number, read_numbers

WITHIN = 60  # rows from the top

Row = list[Cell]


def has_number(row: Row) -> bool:
    return any(map(holds_number, row))


def filled(row: Row) -> list[str]:
    return [text(cell) for cell in row if not is_empty(cell)]


def score(row: Row) -> int:
    """Two or more makes a header."""
    words = [cell for cell in row[:300] if isinstance(cell, str)]
    if has_number(row) or len(words) < sum(cell is not None for cell in row[:300]) / 2:
        return 0
    known = list(filter(headings.is_heading, words))
    return len(known) + any(headings.GSTIN.search(headings.plain(cell)) for cell in known)


def is_labelled(row: Row) -> bool:
    """As a title gives the owner's number: after the word GSTIN."""
    return len(filled(row)) <= 6 and any(headings.GSTIN.search(headings.plain(cell)) for cell in filled(row))


def span(rows: list[Row]) -> tuple[int, int]:
    """The indexes of the header's first row and of the row after its last; (0, 0) if there is none."""
    rows = rows[:WITHIN]
    scores = list(map(score, rows))
    numbered = [index for index, row in enumerate(rows) if has_number(row)]

    def in_title(index: int) -> bool:
        below = max(scores[index:][:10])
        return below > max(scores[:index], default=0) and (
            is_labelled(rows[index]) or (len(filled(rows[index])) == 1 and below > 2)
        )

    data = next((index for index in numbered if not in_title(index)), len(rows))
    if max(scores[:data], default=0) < 2:
        unknown = 0 < data < len(rows) and is_unknown_header(rows[data - 1], rows[data])
        return (data - 1, data) if unknown else (0, 0)
    # Of equals, the last before the data: a title can mention GSTINs too.
    top = max(range(data), key=lambda index: (scores[index], index))
    end = top + 1
    while top > 0 and groups_over(rows[top - 1], rows[top]):
        top -= 1
    while end < data and (only_subheadings(rows[end]) or (scores[end] and groups_over(*rows[end - 1 : end + 1]))):
        end += 1
    return top, end


def only_subheadings(row: Row) -> bool:
    words = filled(row)
    return len(words) > 1 and all(headings.SUBHEADING.fullmatch(headings.plain(word)) for word in words)


def is_unknown_header(row: Row, first_data: Row) -> bool:
    place = next(place for place, cell in enumerate(first_data) if holds_number(cell))
    wordy = all(isinstance(cell, str) and not re.search(r"\d", cell) for cell in row if cell is not None)
    return wordy and place < len(row) and bool(read_numbers(text(row[place]))[0].fault) and not is_labelled(first_data)


def groups_over(upper: Row, lower: Row) -> bool:
    """Whether `upper` is the top of a merged header: it spans columns, and names what `lower` leaves open."""
    named = [(place, text(cell)) for place, cell in enumerate(upper) if not is_empty(cell)]
    if len(named) < 2 or has_number(upper) or not all(isinstance(cell, str | None) for cell in upper):
        return False
    over_gap = any(place >= len(lower) or is_empty(lower[place]) for place, word in named if headings.is_heading(word))
    spans = any(is_empty(cell) for cell in upper) or len(upper) < len(lower)
    grouping = any(re.match(r"original|revised|as per|[ics]gst\b", headings.plain(word)) for _, word in named)
    return spans and (over_gap or grouping) and upper != lower


def paths(header: list[Row]) -> list[list[str]]:
    """Each column's headings, from the top down."""
    width = max(map(len, header), default=0)
    grid = [[text(cell) for cell in row] + [""] * (width - len(row)) for row in header]
    for level, row in enumerate(grid[:-1]):
        for place in range(1, width):  # a merged cell has its text in its first column only
            if not row[place] and any(below[place] for below in grid[level + 1 :]):
                row[place] = row[place - 1] if any(below[place - 1] for below in grid[level + 1 :]) else ""
    return [list(dict.fromkeys(filter(None, column))) for column in zip(*grid, strict=True)]
