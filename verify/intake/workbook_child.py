"""Reads the workbook on stdin and pickles its rows to stdout. Run by `workbook`, as a script.

calamine allocates a sheet densely, so one far-away cell can abort the process that reads it.
"""

import io
import pickle
import sys
from contextlib import suppress
from typing import Any

from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetTypeEnum

MEMORY = 2**30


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
        for line, row in enumerate(sheet.to_python(False, preserve_errors=True, empty_as_none=True), 1):
            while row and (row[-1] is None or (isinstance(row[-1], str) and not row[-1].strip())):
                row.pop()
            if row:
                rows.append((line, [cell.value if isinstance(cell, CellError) else cell for cell in row]))
        max_rows -= len(rows)
        if max_rows < 0:
            return "rows"
        sheets.append((about.name, rows))
    return sheets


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
    except BaseException:  # a Rust panic is no Exception
        result = "damaged"
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    main()
