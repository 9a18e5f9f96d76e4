"""Which returns a supplier had to file, by when, and whether it did."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from verify import gstin as numbers
from verify.findings import Seen
from verify.history import History, first_day, month_of, quarter_of

ON_TIME, LATE, OVERDUE, NOT_DUE = "on time", "late", "overdue", "not due"
IN_DOUBT = "in doubt"  # absent and past its date, but there is reason to think that it is no default
# Why a return is in doubt.
GAP, NEW_REGISTRATION, FREQUENCY = "gap", "new registration", "frequency"
FORMS = {"GSTR1": "GSTR-1", "GSTR3B": "GSTR-3B", "CMP08": "CMP-08"}
NO_RETURNS = ("isd", "input service", "tds", "tcs", "deduct", "collect", "non resident", "non-resident", "uin")
SCHEME_BEGAN = month_of(date(2021, 1, 1))  # before it, frequencies and due dates followed other rules
GRANTED_WITHIN = 3  # months from the day on which a registration takes effect

# (form, period, state code or 0 for all) -> the new due date
Extensions = dict[tuple[str, int, int], date]


class Period(NamedTuple):
    first: int  # months, as `history.month_of` counts them
    last: int
    quarterly: bool


class Return(NamedTuple):
    form: str
    first: int
    last: int
    due: date
    filed: date | None
    standing: str
    doubt: str = ""

    @property
    def period(self) -> str:
        start = first_day(self.first)
        end = first_day(self.last)
        if start == end:
            return f"{end:%b %Y}"
        return f"{start:%b}–{end:%b %Y}" if start.year == end.year else f"{start:%b %Y}–{end:%b %Y}"

    @property
    def missed(self) -> bool:
        return self.standing in (OVERDUE, IN_DOUBT)

    def covers(self, month: int) -> bool:
        return self.first <= month <= self.last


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
    """Every return that the history shows filed or can show was owed, as it stood on the day it was fetched."""
    history = History(filings.history or {}, record.registered_on, filings.checked_on)
    today = filings.checked_on
    state = int(gstin[:2])
    required = forms_required(gstin, record)
    found = []
    for form in FORMS:
        owed = months_owed(form, record, history, today) if form in required else range(0)
        last_filed = max(history.months_filed(form), default=0)
        of_form = []
        for first, last, quarterly in periods(form, owed, history):
            due = due_date(form, last, quarterly, state, extensions)
            filed = history.filed.get((form, last))
            one = Return(form, first, last, due, filed, standing(due, filed, today))
            if one.standing == OVERDUE and last < last_filed:
                # The portal takes returns only in order, so a gap may be the history's fault and not the supplier's.
                one = one._replace(standing=IN_DOUBT, doubt=GAP)
            elif one.standing == NOT_DUE and form != "CMP08" and not history.quarterly:
                # Nothing shows how often it files, and a monthly filer may be late by now.
                first_unfiled = max(first, owed.start, last_filed + 1)
                if today > due_date(form, first_unfiled, False, state, extensions):
                    one = one._replace(standing=IN_DOUBT, doubt=FREQUENCY)
            of_form.append(one)
        found += allow_for_a_late_grant(of_form, history)
    return found


def standing(due: date, filed: date | None, today: date) -> str:
    if filed:
        return LATE if filed > due else ON_TIME
    return OVERDUE if today > due else NOT_DUE


def months_owed(form: str, record: Seen, history: History, today: date) -> range:
    start = max(history.reaches(form), history.registered, SCHEME_BEGAN)
    if first_return_month(history):
        start = max(history.registered, SCHEME_BEGAN)
    # A supplier that joined or left the composition scheme owed the other scheme's returns before.
    composition = form == "CMP08"
    if other_scheme := [month for other, month in history.filed if (other == "CMP08") != composition]:
        # The change came at the first return under this scheme, or may be in a quarter not reported yet.
        this_scheme = [month for _, month in history.filed if month > max(other_scheme)]
        start = max(start, min([max(other_scheme) + 4, *this_scheme]))
    if not record.cancelled:
        return range(start, month_of(today) + 1)
    if not record.cancelled_on:
        return range(0)
    return range(start, month_of(min(today, record.cancelled_on)) + 1)


def first_return_month(history: History) -> int | None:
    """The month of a new registration's first return, if the history shows it."""
    if not (history.filed and history.shows_registration):
        return None
    earliest = min(month for _, month in history.filed)
    return earliest if 0 <= earliest - history.registered <= GRANTED_WITHIN else None


def periods(form: str, owed: range, history: History) -> Iterator[Period]:
    """Those that were owed, and those filed though they were not, as after a back-dated cancellation."""
    months = {*owed, *history.months_filed(form)}
    opening = first_return_month(history) or 0
    for quarter in sorted(set(map(quarter_of, months))):
        if form == "CMP08" or history.is_quarterly(quarter):
            of_quarter = [Period(quarter, quarter + 2, True)]
        else:
            of_quarter = [Period(month, month, False) for month in range(quarter, quarter + 3)]
        for period in of_quarter:
            was_owed = any(month in owed for month in range(period.first, period.last + 1))
            if period.last < opening or not (was_owed or (form, period.last) in history.filed):
                continue
            # Supplies made before the registration was granted go in the first return.
            if period.first <= opening:
                period = period._replace(first=min(period.first, history.registered))
            yield period


def allow_for_a_late_grant(of_form: list[Return], history: History) -> list[Return]:
    """Until its first return is filed, nothing shows whether the month of registration needed one of its own."""
    late = [one for one in of_form if one.standing == OVERDUE]
    if history.filed or [one.last for one in late] != [history.registered]:
        return of_form
    return [one._replace(standing=IN_DOUBT, doubt=NEW_REGISTRATION) if one in late else one for one in of_form]


def good_through(gstin: str, record: Seen, filings: Seen, extensions: Extensions) -> date | None:
    """The next due date of a return that is not filed yet, or None if any day may bring news of a missing one."""
    owed = returns(gstin, record, filings, extensions)
    if any(one.standing == OVERDUE or one.doubt in (NEW_REGISTRATION, FREQUENCY) for one in owed):
        return None
    next_month = first_day(month_of(filings.checked_on) + 1) + timedelta(10)
    return min([next_month, *(one.due for one in owed if one.standing == NOT_DUE)])


def name_periods(of_form: list[Return]) -> str:
    """Three or more in a row are named by their ends."""
    stretches: list[list[Return]] = []
    for one in of_form:
        if stretches and stretches[-1][-1].last + 1 == one.first:
            stretches[-1].append(one)
        else:
            stretches.append([one])
    names = []
    for stretch in stretches:
        if len(stretch) < 3:
            names += [one.period for one in stretch]
        else:
            names.append(f"{first_day(stretch[0].first):%b %Y} to {first_day(stretch[-1].last):%b %Y}")
    return ", ".join(names)
