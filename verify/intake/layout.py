"""Finds the tables on a sheet: for each, its header, its GSTIN column, and the owner's number above it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from verify.intake import header, headings
from verify.intake.cells import Cell, Sheet, text
from verify.intake.numbers import holds_number, holds_only_numbers, read_numbers

SAMPLE = 1000
MAX_TABLES = 30  # on one sheet


@dataclass
class Table:
    sheet: Sheet
    top: int = 0  # the index of the header's first row; the rows before it are the title
    start: int = 0  # the index of the first row under the header
    paths: list[list[str]] = field(default_factory=list)  # empty if there is no header
    columns: headings.Columns = field(default_factory=dict)
    gstin_columns: list[int] = field(default_factory=list)  # the likeliest first
    own_gstin: str = ""
    full_columns: list[int] = field(default_factory=list)  # those with just a GSTIN in at least half of the rows

    @property
    def names(self) -> list[str]:
        return [headings.plain(" ".join(path)) for path in self.paths]

    def name_of(self, field: str) -> str:
        return " ".join(name for place, name in enumerate(self.names) if place in self.columns.get(field, ()))


def joined(row: list[Cell]) -> str:
    return "\t".join(map(text, row))


def first_gstin(rows: list[list[Cell]]) -> str:
    return next((item.gstin for row in rows for item in read_numbers(joined(row)) if item.gstin), "")


def tables_on(sheet: Sheet) -> Iterator[Table]:
    """A different header further down begins another table, whose columns may be in another order."""
    rows = sheet.rows
    for count in range(1, MAX_TABLES + 1):
        top, start = header.span([cells for _, cells in rows[: header.WITHIN]])
        end = next_header(rows, top, start) if start and count < MAX_TABLES else len(rows)
        name = sheet.name if count == 1 else f"{sheet.name} table {count}".strip().capitalize()
        yield lay_out(sheet._replace(name=name, rows=rows[:end]), top, start)
        if not (rows := rows[end:]):
            return


def next_header(rows: list[tuple[int, list[Cell]]], top: int, start: int) -> int:
    same = [cells for _, cells in rows[top:start]]
    for index in range(start + 1, len(rows)):
        row = rows[index][1]
        # Rows of data have digits, so few rows get as far as being scored.
        wordy = not any(type(cell) in (int, float) or (isinstance(cell, str) and cell[:2].isdigit()) for cell in row)
        if wordy and row not in same and len(row) > 1 and header.score(row) > 2:
            return index
    return len(rows)


def lay_out(sheet: Sheet, top: int, start: int) -> Table:
    rows = [cells for _, cells in sheet.rows]
    table = Table(sheet, top, start, header.paths(rows[top:start]))
    if not sheet.pasted:
        table.own_gstin = owner_of(table, rows)
    ranks = rank_gstin_columns(rows[start:], table.names, sheet.pasted)
    table.gstin_columns = best = sorted(ranks, key=lambda place: (ranks[place], -place), reverse=True)
    table.full_columns = full_columns(rows[start:])
    if table.paths and best:
        names = table.names + [""] * (max(best) + 1)
        named = ranks[best[0]][2]
        # Side by side with nothing to choose between them: every number in the row is read.
        if (
            len(best) > 1
            and ranks[best[0]][:4] == ranks[best[1]][:4]
            and (names[best[0]] == names[best[1]] or not named)
        ):
            return table
        table.columns = headings.assign(table.paths, bool(headings.CUSTOMER.search(names[best[0]]))) | {
            "gstin": best[:1]
        }
    return table


def owner_of(table: Table, rows: list[list[Cell]]) -> str:
    if not table.paths and len(rows) < header.WITHIN:
        numbered = list(filter(header.has_number, rows))
        alone = len(numbered) == 1 and len(read_numbers(joined(numbered[0]))) == 1
        if alone and header.is_labelled(numbered[0]):  # it may be a cover sheet
            return first_gstin(numbered)
    return first_gstin(rows[: table.top])


def full_columns(rows: list[list[Cell]]) -> list[int]:
    sample = rows[:: len(rows) // 100 + 1]
    counts = Counter(place for row in sample for place, cell in enumerate(row) if holds_only_numbers(text(cell)))
    return sorted(place for place, count in counts.items() if 2 * count >= len(sample))


def rank_gstin_columns(rows: list[list[Cell]], names: list[str], pasted: bool) -> dict[int, tuple[int, ...]]:
    named = {place for place, name in enumerate(names) if headings.GSTIN.search(name)}
    found: dict[int, Counter[str]] = defaultdict(Counter)
    for sample in (rows[:: len(rows) // SAMPLE + 1], rows):
        found.clear()
        for row in sample:
            for place, cell in enumerate(row):
                if holds_number(cell):
                    found[place][cell] += 1
        if found and named <= found.keys():
            break
    varied = max((numbers.total() for numbers in found.values() if len(numbers) > 1), default=0)

    def rank(place: int) -> tuple[int, ...]:
        name, numbers = names[place] if place < len(names) else "", found.get(place, Counter())
        # One number all the way down, beside a column of many, is the owner's.
        constant = len(numbers) == 1 and 1 < numbers.total() <= 2 * varied
        party = not headings.NOT_THE_PARTY.search(name)
        return party, not constant, place in named, bool(headings.SUPPLIER.search(name)), len(numbers)

    # The party's column stays the party's even if it is empty and the e-commerce operator's is not.
    # With no number anywhere, a file is refused; a paste's rows each get their answer.
    places = set(found)
    if places & named or (pasted and not places):
        places |= named
    return {place: rank(place) for place in places}
