"""Our columns for a row, and the CSV that is made of them."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from typing import IO, Any

from verify import verdicts
from verify.dates import INDIA
from verify.engine import rows
from verify.findings import Finding
from verify.models import Run

FIGURES_WIDTH = 20  # fits a GSTIN, or -99,99,99,99,999.00
# With each column's width in the working paper.
COLUMNS = {
    "Row": 7, "Input": 20, "GSTIN": 18, "Outcome": 11, "Verdict": 11, "Reason": 60, "Legal name": 36,
    "Trade name": 28, "Status": 19, "Taxpayer type": 15, "Address": 50, "Registered on": 14, "Cancelled from": 15,
    "Checked at": 18, "Source": 12, "Credits": 9, "Paid with": 12, "Name in books": 30, "Invoice": 14,
    "Invoice date": 14, "Tax": FIGURES_WIDTH, "Change": 50,
}  # fmt: skip


def values(row: rows.Shown) -> tuple[Any, ...]:
    """An unanswered row has no status, even if an older answer is known: that is told in its reason."""
    item, mark, finding = row.item, row.mark, row.finding or Finding()
    record, seen, cost = finding.record, finding.seen, row.cost
    return (
        *(row.position, item.input, item.gstin, mark.outcome, verdicts.WORDS[mark.verdict]),
        mark.reasons.replace("\n", " "),
        *(record[4:11] if record else (None,) * 7),
        seen and seen.checked_at.astimezone(INDIA).replace(microsecond=0),
        seen and seen.source,
        *(cost, ("daily quota" if finding.by_quota else "credits") if cost else ""),
        *(item.name, item.invoice, item.invoice_date, None if item.tax is None else Decimal(item.tax) / 100),
        mark.change.replace("\n", " "),
    )


def defused(value: Any) -> Any:
    """Text that a spreadsheet would take for a formula gets a leading quote."""
    if isinstance(value, str):
        return "'" + value if value.startswith(("=", "+", "-", "@", "\t", "\r")) else value
    return value.isoformat() if isinstance(value, datetime) else value


def write_rows(file: IO[bytes], headings: Iterable[str], lines: Iterable[Sequence[Any]]) -> None:
    """The byte-order mark is what makes Excel read Indian scripts."""
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    writer = csv.writer(text)
    writer.writerow(headings)
    writer.writerows(map(defused, line) for line in lines)
    text.flush()
    text.detach()


def write_csv(run: Run, file: IO[bytes]) -> None:
    write_rows(file, COLUMNS, map(values, rows.every(run)))
