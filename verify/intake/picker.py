"""Which cells of a table's row hold its GSTINs."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from verify.gstin import is_valid
from verify.intake import headings
from verify.intake.cells import Cell, text
from verify.intake.items import Item
from verify.intake.layout import Table, joined
from verify.intake.numbers import (
    INPUT_LIMIT,
    PASSED_OVER,
    find_numbers,
    has_letter_and_digit,
    holds_number,
    read_numbers,
    read_text,
    without_number,
)
from verify.text import one_line

# Every GSTIN has them. Amounts, dates and most invoice numbers do not, and are spared the slow search.
FOUR_LETTERS = re.compile(r"(?:[\W\d_]*[^\W\d_]){4}")


class Picked(NamedTuple):
    items: list[Item]  # at least one
    shifted: bool = False  # the row's cells are out of line with the header
    whole: bool = False  # every cell has been searched


def cell_at(row: list[Cell], place: int) -> str:
    return text(row[place]) if place < len(row) else ""


def row_without_number(row: list[Cell]) -> Item:
    """With no cell to go by, "NA" speaks for the row, unless another cell could be an attempt."""
    words = [text(cell) for cell in row if text(cell)]
    if not any(map(has_letter_and_digit, words)) and any(not without_number(word).fault for word in words):
        return Item(one_line(joined(row), INPUT_LIMIT))
    return without_number(joined(row))


class Picker:
    def __init__(self, table: Table, left_out: Counter[str]) -> None:
        self.table = table
        self.left_out = left_out
        self.pasted = table.sheet.pasted
        # With no header, or a header of one word, a number may stand anywhere in the row.
        self.column = None
        if table.columns.get("gstin") and len(table.paths) != 1:
            self.column = table.columns["gstin"][0]
        self.not_suppliers = {
            place
            for place, name in enumerate(table.names)
            if headings.SOMEONE_ELSE.search(name) or headings.CUSTOMER.search(name)
        }
        named = {place for place, name in enumerate(table.names) if headings.GSTIN.search(name)}
        self.number_columns = set(table.full_columns) | (named & set(table.gstin_columns))
        self.others_checked: set[str] = set()
        self.cells_without_numbers: set[str] = set()  # names and places repeat down a table

    def party_numbers(self, line: int, row: list[Cell], overflows: bool) -> Picked:
        if self.column is None:
            return Picked(self.anywhere(line, row), shifted=overflows, whole=True)
        cell = cell_at(row, self.column)
        if overflows:
            return Picked(self.search(joined(row)) or [without_number(cell)], shifted=True, whole=True)
        if self.falls_short(line, row, self.column):
            found = self.search(joined(row))
            return Picked(found or [row_without_number(row)], shifted=bool(found), whole=True)
        if found := self.search(cell):
            return Picked(found)
        if len(self.table.gstin_columns) == 1:
            for other in row:
                if isinstance(other, str) and is_valid(other.strip().upper()):
                    return Picked(read_numbers(other), shifted=True)
        return Picked([without_number(cell)])

    def search(self, typed: str) -> list[Item]:
        """The numbers in a text. With none, the caller makes a row of the text, so nothing is passed over."""
        reading = read_text(typed)
        if reading.items:
            self.pass_over(reading.passed_over)
        return reading.items

    def pass_over(self, words: int) -> None:
        if self.pasted and words:
            self.left_out[PASSED_OVER] += words

    def falls_short(self, line: int, row: list[Cell], column: int) -> bool:
        """Whether a line of text ends before the GSTIN column, and so is not a row of the table."""
        widths = self.table.sheet.widths
        if not widths or widths[line] > column:
            return False
        # Some programs write a file's rows without their last, empty cells.
        return self.pasted or (len(row) == 1 and holds_number(row[0]))

    def anywhere(self, line: int, row: list[Cell]) -> list[Item]:
        garbled = {place for place in range(len(row)) if self.is_garbled(row, place)}
        reading = read_text(joined([cell for place, cell in enumerate(row) if place not in garbled]))
        items = reading.items + [without_number(cell_at(row, place)) for place in sorted(garbled)]
        if items:
            self.pass_over(reading.passed_over)
            return items
        # With no number in the row, the cell where the others have theirs says if it is blank or invalid.
        widths = self.table.sheet.widths
        places = [place for place in self.table.gstin_columns if not widths or place < widths[line]]
        if not places:
            return [row_without_number(row)]
        cell = cell_at(row, places[0])
        self.pass_over(reading.passed_over - read_text(cell).passed_over)
        return [without_number(cell)]

    def is_garbled(self, row: list[Cell], place: int) -> bool:
        """Whether a cell is nothing like a GSTIN, though its column shows that it was meant as one."""
        if place not in self.number_columns:
            return False
        cell = cell_at(row, place)
        return has_letter_and_digit(cell) and not find_numbers(cell)

    def other_numbers(self, row: list[Cell], picked: list[Item]) -> Iterator[Item]:
        """The numbers outside the party's column. A paste's are checked too; a file's wait for the preview's choice."""
        known = {item.gstin or item.input for item in picked}
        places = range(len(row)) if self.pasted else self.table.gstin_columns
        for place in places:
            if place == self.column:
                continue
            for item in self.numbers_in(cell_at(row, place), place):
                number = item.gstin or item.input
                if number in known:
                    continue
                if not self.pasted or place in self.not_suppliers:
                    self.left_out["GSTIN in another column"] += 1
                elif number in self.others_checked:  # such a row has no name or tax, so a second would add nothing
                    self.left_out["repeat of a GSTIN in another column"] += 1
                else:
                    self.others_checked.add(number)
                    yield item

    def numbers_in(self, cell: str, place: int) -> list[Item]:
        if place in self.number_columns and has_letter_and_digit(cell):
            return self.search(cell) or [without_number(cell)]
        if cell in self.cells_without_numbers or not FOUR_LETTERS.match(cell):
            return []
        items = find_numbers(cell, trust_labels=False)
        if not items:
            self.cells_without_numbers.add(cell)
        return items
