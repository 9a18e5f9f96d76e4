"""What a verdict is made of."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from verify import filing
from verify.dates import show
from verify.findings import Seen

# Worst first, which is also the order of a problems-first page. A note changes no verdict.
PROBLEM, REVIEW, UNCHECKED, OK, NONE = range(5)
NOTE = OK


class Reason(NamedTuple):
    level: int
    text: str
    unfiled: bool = False  # a problem that the supplier can cure by filing


Reasons = Iterator[Reason]


def faults_as_of(older: Seen, reasons: Iterable[Reason]) -> Reasons:
    """Those that count against a row, dated by the older answer that they rest on."""
    for reason in reasons:
        if reason.level < UNCHECKED:
            yield reason._replace(text=f"As of {show(older.checked_on)}: {reason.text}")


@dataclass(frozen=True)
class Context:
    """What holds for all the rows of a run."""

    started_at: datetime
    customers: bool = False  # a GSTR-1: the parties are not suppliers
    from_portal: bool = False  # its names came from the registry, not from the books
    extensions: filing.Extensions = field(default_factory=dict)
    watching: bool = False  # a watchlist's recheck
    worked_out: dict[tuple[int, int], list[filing.Return]] = field(default_factory=dict)

    def returns(self, gstin: str, record: Seen, history: Seen) -> list[filing.Return]:
        """Worked out once for a supplier, however many invoices it has."""
        key = (record.id, history.id)
        if key not in self.worked_out:
            self.worked_out[key] = filing.returns(gstin, record, history, self.extensions)
        return self.worked_out[key]
