"""Reads the workbook on stdin and pickles its rows to stdout. Run by `workbook`, as a script.

calamine allocates a sheet densely, so one far-away cell can abort the process that reads it.
"""

import io
import pickle
import re
import sys
from contextlib import suppress
from datetime import date
from typing import Any

from python_calamine import CalamineWorkbook, CellError, MergedCellsNotSupported, PasswordError, SheetTypeEnum

MEMORY = 700 * 2**20
GSTIN = re.compile(r"[0-9]{2}[A-Z0-9]{13}", re.IGNORECASE)


def read(content: bytes, max_rows: int, max_cells: int) -> list[Any] | str:
    workbook, sheets = CalamineWorkbook.from_filelike(io.BytesIO(content)), []
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet, rows = workbook.get_sheet_by_name(about.name), []
        last_row, last_column = sheet.end or (0, 0)
        max_cells -= (last_row + 1) * (last_column + 1)
        if max_cells < 0:
            return "cells"
        grid = sheet.to_python(False, preserve_errors=True, empty_as_none=True)
        with suppress(MergedCellsNotSupported):
            fill_down(grid, sheet.merged_cell_ranges)
        for line, row in enumerate(grid, 1):
            while row and (row[-1] is None or (isinstance(row[-1], str) and not row[-1].strip())):
                row.pop()
            if row:
                rows.append((line, [cell.value if isinstance(cell, CellError) else cell for cell in row]))
        max_rows -= len(rows)
        if max_rows < 0:
            return "rows"
        sheets.append((about.name, rows))
    return sheets


def fill_down(grid: list[list[Any]], merged: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """A supplier merged over its invoices belongs to each of them. An amount does not: it would count twice."""
    for (top, left), (bottom, _) in merged:
        row = grid[top] if top < bottom and top < len(grid) else []
        if left < len(row) and isinstance(row[left], str | date) and any(GSTIN.search(str(cell)) for cell in row):
            for below in grid[top + 1 : bottom + 1]:
                below[left] = None if re.fullmatch(r"[^A-Za-z/-]*", str(row[left])) else row[left]


def main() -> None:
    with suppress(ImportError, ValueError, OSError):  # not every system has a memory cap
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    try:
        result = read(sys.stdin.buffer.read(), int(sys.argv[1]), int(sys.argv[2]))
    except PasswordError:
        result = "password"
    except MemoryError:
        result = "cells"
    except BaseException as error:  # a Rust panic is no Exception
        result = "cells" if "limit exceeded" in str(error) else "damaged"
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    main()
