"""Rows of a table that are not data: totals, repeated headings and lines of text."""

import re

from verify.intake import cells
from verify.intake.cells import Cell, is_empty, text
from verify.intake.header import filled
from verify.intake.items import Item
from verify.intake.layout import Table, joined
from verify.intake.numbers import find_numbers

TOTAL = re.compile(
    r"\W*(?:(?:grand|sub|net|page)\W*)?totals?\b(?:\W*| (?:for|of) .*)|(?:opening|closing) balance", re.I
)
# Could be a supplier's name, so it counts only on a row with amounts and no date or invoice.
SUMMING = re.compile(r"\b(?:sub)?totals?\b|\b(?:carried|brought) (?:over|forward)\b|\b[bc]/f\b", re.I)
CONTINUES = "This row has tax but no supplier. If it continues the row above, add its tax to that row's.\n"


class Filler:
    """Sees a table's rows in order, since a total with no label is known only by what it adds up to."""

    def __init__(self, table: Table) -> None:
        self.above = {joined(row) for _, row in table.sheet.rows[: table.start]}
        self.width = len(table.paths)
        self.dated = bool(table.columns.get("date") or table.columns.get("invoice"))
        self.overall = self.since_total = 0

    def why(self, item: Item, row: list[Cell], value: dict[str, Cell]) -> str:
        why = self.judge(item, row, value)
        if not why:
            self.overall += item.tax or 0
        self.since_total = 0 if why == "total" else self.since_total + (0 if why else item.tax or 0)
        return why

    def judge(self, item: Item, row: list[Cell], value: dict[str, Cell]) -> str:
        if item.invoice.lower().endswith("-total"):
            return "total"
        undated = not item.invoice and not item.invoice_date
        if item.gstin and item.input == item.gstin and len(row) > 2 and not undated:
            return ""
        if joined(row) in self.above:
            return "repeated heading"
        if item.gstin or find_numbers(item.input):
            subtotal = TOTAL.fullmatch(item.name) or item.input.lower().endswith(" total")
            return "total" if subtotal and undated and item.tax is not None else ""
        words = filled(row)
        amounts = [word for word in words if cells.paise(word) is not None]
        if self.width > 1 and words and not any(character.isalnum() for word in words for character in word):
            return "ruled line"
        if any(len(word) < 80 and TOTAL.fullmatch(word) for word in words):
            return "total"
        if undated and amounts and (item.tax is not None or self.dated) and any(map(SUMMING.search, words)):
            return "total"
        if len(words) > 2 and [word.strip("(-)") for word in words] == [str(n) for n in range(1, len(words) + 1)]:
            return "row of column numbers"
        if self.width < 3 or not all(is_empty(value.get(field)) for field in ("name", "invoice")):
            return ""
        if len(words) == 1 and len(words[0].split()) > 2:
            return "line of text"
        if words and words == amounts and undated and not text(value.get("gstin")):
            if item.tax is None or min(abs(item.tax - tax) for tax in (self.overall, self.since_total)) <= 100:
                return "total"
            item.notes += CONTINUES
        return ""
