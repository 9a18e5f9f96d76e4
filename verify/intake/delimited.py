"""The text of a .csv, .tsv or .txt file -> a sheet."""

import csv
import re
from collections import Counter
from itertools import islice
from typing import Any

from verify.intake.cells import Sheet
from verify.intake.items import MAX_BYTES, MAX_CELLS, MAX_LINES, Unreadable, too_many_cells, too_many_rows
from verify.intake.numbers import holds_number

LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")  # StringIO would copy the text, at four bytes a character
DELIMITERS = "\t,;|"
csv.field_size_limit(MAX_BYTES)


def split(text: str, delimiter: str) -> Any:
    return csv.reader(
        (line[0] for line in LINE.finditer(text)), delimiter=delimiter, skipinitialspace=delimiter != "\t"
    )


def fitness(sample: str, delimiter: str) -> tuple[int, int]:
    """The right delimiter leaves GSTINs in cells of their own, and most rows equally wide."""
    rows = [row for row in islice(split(sample, delimiter), 300) if len(row) > 1]
    alone = sum(any(len(cell.strip()) <= 21 and holds_number(cell) for cell in row) for row in rows)
    return alone, max(Counter(map(len, rows)).values(), default=0)


def likeliest_delimiter(text: str) -> str:
    return max(DELIMITERS, key=lambda delimiter: fitness(text[:100_000], delimiter))


def read_delimited(text: str, delimiter: str) -> Sheet:
    if text.count("\n") > 20 * MAX_LINES:
        raise too_many_rows()
    if text.count(delimiter) > MAX_CELLS * 4:
        raise too_many_cells()
    reader, rows, line, cells = split(text, delimiter), [], 1, 0
    widths = {}
    for row in reader:
        if reader.line_num > line:
            check_quotes(row, delimiter, line)
        width = len(row)
        while row and not row[-1].strip():
            row.pop()
        if row:
            rows.append((line, row))
            widths[line] = width
            cells += len(row)
        if len(rows) > MAX_LINES:
            raise too_many_rows()
        if cells > MAX_CELLS:
            raise too_many_cells()
        line = reader.line_num + 1
    return Sheet("", rows, widths)


def check_quotes(row: list[str], delimiter: str, line: int) -> None:
    """A quote that is never closed swallows the rows after it."""
    for cell in row:
        for later in cell.splitlines()[1:50]:
            if later.count(delimiter) >= max(1, len(row) - 1) and any(map(holds_number, later.split(delimiter))):
                raise Unreadable(f'Line {line} opens a quotation mark (") and does not close it. Remove or close it.')
