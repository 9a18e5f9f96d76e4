"""Which cells of a table's row hold its GSTINs."""

from collections import Counter
from collections.abc import Iterator

from verify.gstin import is_valid
from verify.intake import headings
from verify.intake.cells import Cell, text
from verify.intake.items import Item
from verify.intake.layout import Table, joined
from verify.intake.numbers import INPUT_LIMIT, find_numbers, has_letter_and_digit, holds_number, read_numbers
from verify.text import one_line


def cell_at(row: list[Cell], place: int) -> str:
    return text(row[place]) if place < len(row) else ""


class Picker:
    def __init__(self, table: Table) -> None:
        self.table = table
        # With no header, or a header of one word, a number may stand anywhere in the row.
        self.column = None
        if table.columns.get("gstin") and len(table.paths) != 1:
            self.column = table.columns["gstin"][0]
        self.not_suppliers = {
            place
            for place, name in enumerate(table.names)
            if headings.NOT_THE_PARTY.search(name) or headings.CUSTOMER.search(name)
        }
        named = {place for place, name in enumerate(table.names) if headings.GSTIN.search(name)}
        self.number_columns = set(table.full_columns) | (named & set(table.gstin_columns))

    def party_numbers(self, line: int, row: list[Cell], shifted: bool) -> tuple[list[Item], bool]:
        """At least one item, and whether the row's cells are out of line with the header."""
        if self.column is None:
            return self.anywhere(line, row), shifted
        items = read_numbers(cell_at(row, self.column))
        if shifted:
            return find_numbers(joined(row)) or items, True
        if not items[0].gstin and len(self.table.gstin_columns) == 1 and not holds_number(items[0].input):
            for cell in row:
                if isinstance(cell, str) and is_valid(cell.strip().upper()):
                    return read_numbers(cell), True
        return items, False

    def anywhere(self, line: int, row: list[Cell]) -> list[Item]:
        items = find_numbers(joined(row))
        for place in range(len(row)):
            if self.is_garbled(row, place):
                items += read_numbers(cell_at(row, place))
        if items:
            return items
        # With no number in the row, the cell where the others have theirs says if it is blank or invalid.
        widths = self.table.sheet.widths
        places = [place for place in self.table.gstin_columns if not widths or place < widths[line]]
        if places:
            return read_numbers(cell_at(row, places[0]))
        # With no such column either, "NA" speaks for the row, unless another cell could be an attempt.
        words = [text(cell) for cell in row if text(cell)]
        if not any(map(has_letter_and_digit, words)) and any(not read_numbers(word)[0].fault for word in words):
            return [Item(one_line(joined(row), INPUT_LIMIT))]
        return read_numbers(joined(row))

    def is_garbled(self, row: list[Cell], place: int) -> bool:
        """Whether a cell is nothing like a GSTIN, though its column shows that it was meant as one."""
        if place not in self.number_columns:
            return False
        cell = cell_at(row, place)
        return has_letter_and_digit(cell) and not find_numbers(cell)

    def other_numbers(self, row: list[Cell], picked: list[Item], left_out: Counter[str]) -> Iterator[Item]:
        """The numbers outside the party's column. A paste's are checked too; a file's wait for the preview's choice."""
        if self.column is None:
            return
        known = {item.gstin or item.input for item in picked}
        pasted = self.table.sheet.pasted
        places = range(len(row)) if pasted else self.table.gstin_columns
        for place in places:
            cell = cell_at(row, place)
            if place == self.column or not has_letter_and_digit(cell):
                continue
            items = read_numbers(cell) if self.is_garbled(row, place) else find_numbers(cell)
            for item in items:
                if (item.gstin or item.input) in known:
                    continue
                if pasted and place not in self.not_suppliers:
                    yield item
                else:
                    left_out["GSTIN in another column"] += 1
