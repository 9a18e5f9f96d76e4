from datetime import date, datetime, time, timedelta

import pytest

from tests.filers import filed, filed_quarterly
from verify import filing
from verify.dates import INDIA, financial_year
from verify.findings import Finding, Seen
from verify.intake.items import Item
from verify.verdicts import WORDS, Context, judge

PUNE, DELHI = "27ZZZCA1001Z1ZN", "07ZZZPC1003Z1ZU"
RECORD = Seen(
    1, True, "test", datetime(2026, 9, 25, tzinfo=INDIA), "FIRM", "", "Active", "Regular", "", date(2019, 4, 12)
)
STOPPED = filed(last=date(2026, 6, 1))


def history(rows, today, quarterly=None):
    """As a provider would give it late on `today`: two financial years, selected by filing date."""
    since = date(financial_year(today) - 1, 4, 1)
    returns = [[form, f"{period[2:]}-{period[:2]}", str(day)] for form, period, day in rows if since <= day <= today]
    quarters = [f"{year}-{month:02}" for year in range(2024, 2029) for month in (1, 4, 7, 10)]
    details = {"returns": returns, "since": f"{since:%Y-%m}"}
    details["quarterly"] = {} if quarterly is None else dict.fromkeys(quarters, quarterly)
    return Seen(2, True, "test", datetime.combine(today, time(23, 59), INDIA), history=details)


def overdue(rows, today, quarterly=None, gstin=PUNE, extensions=None, **record):
    found = filing.overdue(gstin, RECORD._replace(**record), history(rows, today, quarterly), extensions or {})
    return [(one.form, one.period) for one in found]


@pytest.mark.parametrize(
    "rows, quarterly, about",
    [
        (filed(), False, {}),
        (filed(), None, {}),
        (filed_quarterly(), True, {}),
        (filed_quarterly(), None, {}),
        (filed_quarterly(24), True, {"gstin": DELHI}),
        (filed(days=[("CMP08", 18)], every=3), None, {"taxpayer_type": "Composition"}),
    ],
)
def test_a_punctual_supplier_is_flagged_on_no_day_of_a_year(rows, quarterly, about):
    days = [date(2026, 1, 1) + timedelta(n) for n in range(366)]
    assert [day for day in days if overdue(rows, day, quarterly, **about)] == []


def test_a_return_is_overdue_from_the_day_after_it_was_due():
    assert overdue(STOPPED, date(2026, 8, 11), False) == []
    assert (
        overdue(STOPPED, date(2026, 8, 12), False)
        == overdue(STOPPED, date(2026, 8, 20), False)
        == [("GSTR1", "Jul 2026")]
    )
    assert overdue(STOPPED, date(2026, 8, 21), False) == [("GSTR1", "Jul 2026"), ("GSTR3B", "Jul 2026")]


@pytest.mark.parametrize("gstin, due", [(PUNE, 22), (DELHI, 24)])
def test_with_the_frequency_unknown_the_later_date_counts(gstin, due):
    assert overdue(STOPPED, date(2026, 10, 13), gstin=gstin) == []
    assert overdue(STOPPED, date(2026, 10, due), gstin=gstin) == [("GSTR1", "Jul–Sep 2026")]
    assert len(overdue(STOPPED, date(2026, 10, due + 1), gstin=gstin)) == 2


def test_an_extension_can_be_for_one_state():
    extension = {("GSTR1", filing.month_of(date(2026, 7, 1)), 27): date(2026, 8, 15)}
    assert overdue(STOPPED, date(2026, 8, 15), False, PUNE, extension) == []
    assert overdue(STOPPED, date(2026, 8, 15), False, DELHI, extension) != []


def test_periods_outside_the_registration_and_kinds_that_file_no_3b_are_skipped():
    today = date(2026, 9, 25)
    assert overdue(filed(date(2026, 5, 1)), today, False, registered_on=date(2026, 5, 20)) == []
    assert overdue(STOPPED, today, False, status="Cancelled", cancelled_on=date(2026, 6, 30)) == []
    assert overdue([], today, False, taxpayer_type="Input Service Distributor (ISD)") == []
    assert overdue([], today, False, gstin="29ZZZCE1005Z1CM") == []


def test_a_supplier_that_left_composition_owed_no_3b_before():
    rows = filed(last=date(2026, 3, 1), days=[("CMP08", 18)], every=3) + filed(date(2026, 4, 1))
    mid_quarter = filed(last=date(2026, 6, 1), days=[("CMP08", 18)], every=3) + filed(date(2026, 5, 1))
    days = [date(2026, 4, 1) + timedelta(n) for n in range(200)]
    assert not [day for day in days if overdue(rows, day, False) or overdue(mid_quarter, day + timedelta(45), False)]


@pytest.mark.parametrize(
    "invoiced, word", [(date(2026, 6, 30), "review"), (date(2026, 7, 1), "problem"), (None, "review")]
)
def test_an_overdue_3b_for_the_invoice_s_own_period_is_a_problem(invoiced, word):
    finding = Finding(
        "charged", seen=RECORD, filings=Finding("charged", seen=history(STOPPED, date(2026, 9, 25), False))
    )
    row = Item(PUNE, PUNE, invoice_date=invoiced)
    assert WORDS[judge(row, finding, Context(RECORD.checked_at)).level] == word
    assert WORDS[judge(row, finding, Context(RECORD.checked_at, customers=True)).level] == "ok"


@pytest.mark.parametrize(
    "rows, today, last_day",
    [
        (filed(), date(2026, 8, 12), date(2026, 8, 20)),
        (filed(), date(2026, 8, 25), date(2026, 9, 11)),
        (STOPPED, date(2026, 8, 25), None),
    ],
)
def test_a_history_is_good_until_the_next_due_date(rows, today, last_day):
    assert filing.good_through(PUNE, RECORD, history(rows, today, False), {}) == last_day


def test_the_grid_has_twelve_months():
    today, late = date(2026, 8, 15), [("GSTR1", "072026", date(2026, 8, 14))]
    grid = filing.grid(filing.returns(PUNE, RECORD, history(STOPPED + late, today, False), {}), today)
    assert {form: [one.standing for one in cells] for form, cells in grid["forms"]} == {
        "GSTR-1": ["on time"] * 11 + ["late"],
        "GSTR-3B": ["on time"] * 11 + ["not due"],
    }
