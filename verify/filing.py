"""Which returns a supplier had to file, by when, and whether it did."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any, NamedTuple

from verify import gstin as numbers
from verify.findings import Seen

ON_TIME, LATE, OVERDUE, NOT_DUE = "on time", "late", "overdue", "not due"
FORMS = {"GSTR1": "GSTR-1", "GSTR3B": "GSTR-3B", "CMP08": "CMP-08"}
NO_RETURNS = ("isd", "input service", "tds", "tcs", "deduct", "collect", "non resident", "non-resident", "uin")

# (form, period, state code or 0 for all) -> the new due date
Extensions = dict[tuple[str, int, int], date]


class Return(NamedTuple):
    form: str
    first: int  # the months it covers, counted from year 0
    last: int
    due: date
    filed: date | None
    standing: str

    @property
    def period(self) -> str:
        end = f"{first_day(self.last):%b %Y}"
        return end if self.first == self.last else f"{first_day(self.first):%b}–{end}"


def month_of(day: date) -> int:
    return day.year * 12 + day.month - 1


def first_day(month: int) -> date:
    return date(month // 12, month % 12 + 1, 1)


def month_from(text: str) -> int:
    return int(text[:4]) * 12 + int(text[5:7]) - 1


def forms_required(gstin: str, record: Seen) -> tuple[str, ...]:
    kind = record.taxpayer_type.lower()
    if numbers.kind_of(gstin) != numbers.REGULAR or any(word in kind for word in NO_RETURNS):
        return ()
    return ("CMP08",) if record.composition else ("GSTR1", "GSTR3B")


def due_date(form: str, month: int, quarterly: bool, state: int, extensions: Extensions) -> date:
    if quarterly:
        day = {"GSTR1": 13, "GSTR3B": 22 if 22 <= state <= 37 else 24, "CMP08": 18}[form]
    else:
        day = {"GSTR1": 11, "GSTR3B": 20}[form]
    usual = first_day(month + 1).replace(day=day)
    return max(usual, extensions.get((form, month, 0), usual), extensions.get((form, month, state), usual))


def returns(gstin: str, record: Seen, filings: Seen, extensions: Extensions) -> list[Return]:
    """The returns for the 12 months before the history was fetched, oldest first, as they stood that day."""
    history: dict[str, Any] = filings.history or {}
    today, state = filings.checked_on, int(gstin[:2])
    filed: dict[tuple[str, int], date] = {}
    for form, period, day in sorted(history["returns"], reverse=True):
        filed[form, month_from(period)] = date.fromisoformat(day)
    start = max(month_from(history["since"]), month_of(today) - 12, month_of(record.registered_on or date.min))
    end = month_of(today) - 1
    if record.cancelled:
        end = min(end, month_of(record.cancelled_on)) if record.cancelled_on else start - 1
    chosen = {month_from(quarter): quarterly for quarter, quarterly in history["quarterly"].items()}
    # A supplier that joined or left the composition scheme owed the other scheme's returns before.
    required = forms_required(gstin, record)
    if other_scheme := [month for form, month in filed if (form == "CMP08") != ("CMP08" in required)]:
        # The change came at the first return under this scheme, or may be in a quarter not reported yet.
        since = [month for form, month in filed if form in required and month > max(other_scheme)]
        start = max(start, min([max(other_scheme) + 4, *since]))

    def periods(form: str) -> Iterator[tuple[int, int]]:
        for quarter in range(start - start % 3, end + 1, 3):
            # Only a monthly filer has a 3B for a quarter's first months. In doubt, the later date counts.
            monthly_3b = ("GSTR3B", quarter) in filed or ("GSTR3B", quarter + 1) in filed
            if form == "CMP08" or (not monthly_3b and chosen.get(quarter, True)):
                yield quarter, quarter + 2
            else:
                yield from ((month, month) for month in range(max(quarter, start), min(quarter + 2, end) + 1))

    found = []
    for form in required if start <= end else ():
        for first, last in periods(form):
            due, day = due_date(form, last, first != last, state, extensions), filed.get((form, last))
            standing = (LATE if day > due else ON_TIME) if day else OVERDUE if today > due else NOT_DUE
            found.append(Return(form, first, last, due, day, standing))
    return found


def overdue(gstin: str, record: Seen, filings: Seen, extensions: Extensions) -> list[Return]:
    return [owed for owed in returns(gstin, record, filings, extensions) if owed.standing == OVERDUE]


def good_through(gstin: str, record: Seen, filings: Seen, extensions: Extensions) -> date | None:
    """The next due date of a return that is not filed yet, or None if one is overdue already."""
    owed = returns(gstin, record, filings, extensions)
    if any(one.standing == OVERDUE for one in owed):
        return None
    next_month = first_day(month_of(filings.checked_on) + 1) + timedelta(10)
    return min([next_month, *(one.due for one in owed if one.standing == NOT_DUE)])


def grid(owed: list[Return], today: date) -> dict[str, Any]:
    """Twelve months across, a form down; a month with no return required is None."""
    months = range(month_of(today) - 12, month_of(today))
    covering = {(one.form, month): one for one in owed for month in range(one.first, one.last + 1)}
    forms = dict.fromkeys(one.form for one in owed)
    return {
        "months": [first_day(month) for month in months],
        "forms": [(FORMS[form], [covering.get((form, month)) for month in months]) for form in forms],
    }
