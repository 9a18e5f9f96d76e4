"""Finds the table on a sheet: its header, its GSTIN column, and the owner's number above it."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from verify.intake import headings
from verify.intake.cells import Cell, Sheet, is_empty, text
from verify.intake.numbers import holds_number, read_numbers

OWN_LABEL = re.compile(r"(?:(?:taxpayer|company|our|your) (?:s )?)?gst(?:in| no)(?: uin)?")
HEADER_WITHIN = 60
SAMPLE = 1000


@dataclass
class Layout:
    start: int = 0  # the index of the first row under the header
    paths: list[list[str]] = field(default_factory=list)  # empty if there is no header
    columns: headings.Columns = field(default_factory=dict)
    gstin_columns: list[int] = field(default_factory=list)  # the likeliest first
    own_gstin: str = ""


def find_layout(sheet: Sheet) -> Layout:
    rows = [cells for _, cells in sheet.rows]
    top, start = header_span(sheet)
    paths = header_paths(rows[top:start])
    layout = Layout(start, paths, headings.assign(paths), gstin_columns(rows[start:], paths))
    layout.own_gstin = next((item.gstin for row in rows[:top] for item in read_numbers(joined(row)) if item.gstin), "")
    numbered = [row for row in rows[:HEADER_WITHIN] if has_number(row)]
    if not paths and len(numbered) == 1 and (own := labelled_number(numbered[0])):
        return Layout(own_gstin=own)  # a cover sheet
    if paths and layout.gstin_columns:
        layout.columns["gstin"] = layout.gstin_columns[:1]
    return layout


def joined(row: list[Cell]) -> str:
    return "\t".join(map(text, row))


def has_number(row: list[Cell]) -> bool:
    return any(map(holds_number, row))


def labelled_number(row: list[Cell]) -> str:
    filled = [text(cell) for cell in row if not is_empty(cell)]
    labelled = (value for label, value in pairwise(filled) if OWN_LABEL.fullmatch(headings.plain(label)))
    return read_numbers(next(labelled, ""))[0].gstin


def heading_score(row: list[Cell]) -> int:
    words = [cell for cell in row[:300] if isinstance(cell, str)]
    known = [cell for cell in words if headings.is_heading(cell)]
    if has_number(row) or len(words) < sum(cell is not None for cell in row[:300]) / 2:
        return 0
    return len(known) + any(headings.GSTIN.search(headings.plain(cell)) for cell in known)


def header_span(sheet: Sheet) -> tuple[int, int]:
    """The indexes of the header's first row and of the row after its last; (0, 0) if there is none."""
    rows = [cells for _, cells in sheet.rows[:HEADER_WITHIN]]
    numbered = [index for index, row in enumerate(rows) if has_number(row)]
    # One number may stand above the header: the owner's.
    scores = [heading_score(row) for row in rows[: numbered[1] if len(numbered) > 1 else None]]
    if max(scores, default=0) < 2:
        unknown = numbered and numbered[0] > 0 and is_unknown_header(rows[numbered[0] - 1], rows[numbered[0]])
        return (numbered[0] - 1, numbered[0]) if unknown else (0, 0)
    # Of equals, the last before the data: a title can mention GSTINs too.
    best = [index for index, score in enumerate(scores) if score == max(scores)]
    top = max((index for index in best if not any(best[0] < at < index for at in numbered)), default=best[0])
    end = top + 1
    while top > 0 and groups_over(rows[top - 1], rows[top]):
        top -= 1
    while end < len(rows) and heading_score(rows[end]) and groups_over(rows[end - 1], rows[end]):
        end += 1
    return top, end


def is_unknown_header(row: list[Cell], first_data: list[Cell]) -> bool:
    place = next(place for place, cell in enumerate(first_data) if holds_number(cell))
    wordy = all(isinstance(cell, str) and not re.search(r"\d", cell) for cell in row if cell is not None)
    return wordy and place < len(row) and bool(read_numbers(text(row[place]))[0].fault)


def groups_over(upper: list[Cell], lower: list[Cell]) -> bool:
    """Whether `upper` is the top of a merged header: it spans columns, and names what `lower` leaves open."""
    filled = [(place, text(cell)) for place, cell in enumerate(upper) if not is_empty(cell)]
    if len(filled) < 2 or has_number(upper) or not all(isinstance(cell, str | None) for cell in upper):
        return False
    over_gap = any(place >= len(lower) or is_empty(lower[place]) for place, word in filled if headings.is_heading(word))
    spans = any(is_empty(cell) for cell in upper) or len(upper) < len(lower)
    grouping = any(re.match(r"original|revised|[ics]gst\b", headings.plain(word)) for _, word in filled)
    return spans and (over_gap or grouping) and upper != lower


def header_paths(header: list[list[Cell]]) -> list[list[str]]:
    width = max(map(len, header), default=0)
    grid = [[text(cell) for cell in row] + [""] * (width - len(row)) for row in header]
    for level, row in enumerate(grid[:-1]):
        for place in range(1, width):  # a merged cell has its text in its first column only
            if not row[place] and any(below[place] for below in grid[level + 1 :]):
                row[place] = row[place - 1] if any(below[place - 1] for below in grid[level + 1 :]) else ""
    return [list(dict.fromkeys(filter(None, column))) for column in zip(*grid, strict=True)]


def gstin_columns(rows: list[list[Cell]], paths: list[list[str]]) -> list[int]:
    def names(place: int) -> str:
        return headings.plain(" ".join(paths[place])) if place < len(paths) else ""

    named = [place for place in range(len(paths)) if headings.GSTIN.search(names(place))]
    found: dict[int, set[str]] = defaultdict(set)
    for sample in (rows[:: len(rows) // SAMPLE + 1], rows):
        for row in sample:
            for place, cell in enumerate(row):
                if holds_number(cell):
                    found[place].add(cell)
        if found and set(named) <= found.keys():
            break

    def likelihood(place: int) -> tuple[bool, ...]:
        name = names(place)
        return not headings.NOT_THE_PARTY.search(name), place in named, bool(headings.SUPPLIER.search(name))

    # The party's column stays the party's even if it is empty and the e-commerce operator's is not.
    candidates = found.keys() | set(named if found.keys() & set(named) else ())
    return sorted(candidates, key=lambda place: (likelihood(place), len(found.get(place, ())), -place), reverse=True)
