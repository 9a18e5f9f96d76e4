from datetime import date, datetime, time, timedelta

import pytest

from tests.filers import filed, filed_quarterly
from verify import filing, filing_grid
from verify.changes import of_returns
from verify.dates import INDIA, financial_year
from verify.findings import Finding, Seen
from verify.history import month_of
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
    """Or in doubt, so that an empty list means no alarm of any kind."""
    found = filing.returns(gstin, RECORD._replace(**record), history(rows, today, quarterly), extensions or {})
    return [(one.form, one.period) for one in found if one.missed]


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
def test_with_nothing_to_show_the_frequency_it_is_in_doubt_between_the_two_dates(gstin, due):
    def standing(today):
        registration = RECORD._replace(registered_on=date(2026, 7, 1))
        found = filing.returns(gstin, registration, history([], today), {})
        return next(one.standing for one in found if one.form == "GSTR3B")

    days = [date(2026, 8, 20), date(2026, 8, 21), date(2026, 10, due), date(2026, 10, due + 1)]
    assert list(map(standing, days)) == ["not due", "in doubt", "in doubt", "overdue"]


def test_the_frequency_that_the_history_shows_carries_forward():
    assert overdue(STOPPED, date(2026, 8, 21)) == [("GSTR1", "Jul 2026"), ("GSTR3B", "Jul 2026")]
    quarterly = [row for row in filed_quarterly() if row[2] < date(2026, 8, 1)]
    assert overdue(quarterly, date(2026, 10, 13)) == []
    assert overdue(quarterly, date(2026, 10, 14)) == [("GSTR1", "Jul–Sep 2026")]


def standings(rows, today, quarterly=False, **record):
    found = filing.returns(PUNE, RECORD._replace(**record), history(rows, today, quarterly), {})
    return {one.period: one.standing for one in found if one.form == "GSTR3B"}


def test_last_financial_year_is_judged_whole_and_a_gap_is_a_doubt():
    today = date(2026, 12, 25)
    assert standings(filed(last=date(2025, 4, 1)), today)["May 2025"] == "overdue"
    assert standings([row for row in filed() if row[1] != "052025"], today)["May 2025"] == "in doubt"


@pytest.mark.parametrize("quarterly", [False, None])
def test_the_month_before_a_new_registration_s_first_return_belongs_to_that_return(quarterly):
    found = standings(filed(date(2026, 6, 1)), date(2026, 8, 25), quarterly, registered_on=date(2026, 5, 28))
    assert found == {"May–Jun 2026": "on time", "Jul 2026": "on time", "Aug 2026": "not due"}


def test_a_new_registration_that_has_filed_nothing_is_in_doubt_for_one_month():
    new = {"registered_on": date(2026, 5, 28)}
    assert standings([], date(2026, 6, 25), **new)["May 2026"] == "in doubt"
    assert standings([], date(2026, 7, 25), **new)["May 2026"] == "overdue"


def test_an_extension_can_be_for_one_state():
    extension = {("GSTR1", month_of(date(2026, 7, 1)), 27): date(2026, 8, 15)}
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


def years(rows, today, **record):
    seen = history(rows, today, False)
    return filing_grid.years(filing.returns(PUNE, RECORD._replace(**record), seen, {}), seen)


def test_the_grid_has_a_table_for_each_financial_year():
    *_, this_year = tables = years([*STOPPED, ("GSTR1", "072026", date(2026, 8, 14))], date(2026, 8, 15))
    assert [year.name for year in tables] == ["2024-25", "2025-26", "2026-27"]
    assert {form: [one and one.standing for one in cells] for form, cells in this_year.forms} == {
        "GSTR-1": ["on time"] * 3 + ["late", "not due"] + [None] * 7,
        "GSTR-3B": ["on time"] * 3 + ["not due", "not due"] + [None] * 7,
    }


def test_returns_filed_after_a_back_dated_cancellation_are_still_shown():
    tables = years(filed(), date(2026, 12, 25), status="Cancelled", cancelled_on=date(2024, 1, 1))
    assert sum(year.filed for year in tables) == 2 * 21


def test_an_older_history_supplies_the_year_that_a_newer_one_no_longer_reaches():
    tables = filing_grid.fullest(years(filed(), date(2026, 3, 25)) + years(filed(), date(2026, 8, 25)))
    assert [(year.name, year.filed) for year in tables] == [("2026-27", 8), ("2025-26", 24), ("2024-25", 24)]


def test_two_months_missing_among_monthly_returns_are_a_gap_and_no_quarter():
    rows = [row for row in filed() if row[1] not in ("042026", "052026")]
    assert standings(rows, date(2026, 12, 25), None)["May 2026"] == "in doubt"


MAY = date(2025, 5, 14)


def verdict(rows, today, invoiced=MAY, record=None, **row):
    seen = history(rows, today, False)
    registration = RECORD._replace(checked_at=seen.checked_at, **(record or {}))
    finding = Finding("charged", seen=registration, filings=Finding("charged", seen=seen))
    found = judge(Item(PUNE, PUNE, invoice_date=invoiced, **row), finding, Context(seen.checked_at))
    return WORDS[found.level], " ".join(found.reasons), found.unfiled


@pytest.mark.parametrize(
    "today, said",
    [
        (date(2026, 9, 30), "Unless it is filed by 30 Sep 2026, Rule 37A has you reverse the credit by 30 Nov 2026."),
        (date(2026, 10, 1), "It missed 30 Sep 2026, so under Rule 37A the credit must be reversed by 30 Nov 2026."),
        (date(2027, 1, 4), "It missed 30 Sep 2026, so under Rule 37A the credit had to be reversed by 30 Nov 2026."),
    ],
)
def test_rule_37a_gives_its_deadlines_past_or_future(today, said):
    word, reasons, unfiled = verdict(filed(last=date(2025, 4, 1)), today)
    assert (word, unfiled) == ("problem", True) and said in reasons and "overdue for May 2025 to " in reasons


def test_an_invoice_in_a_gap_is_to_review():
    word, reasons, _ = verdict([row for row in filed() if row[1] != "052025"], date(2027, 1, 4))
    assert word == "review" and "ask for proof of filing" in reasons


def test_a_return_filed_after_30_september_is_to_review():
    caught_up = [(form, period, max(day, date(2026, 12, 12))) for form, period, day in filed(MAY)]
    word, reasons, _ = verdict(caught_up, date(2026, 12, 25))
    assert word == "review" and "was filed on 12 Dec 2026, after 30 Sep 2026" in reasons


def test_an_invoice_that_the_history_does_not_reach_is_unchecked():
    word, reasons, _ = verdict(filed(), date(2027, 1, 4), date(2024, 11, 5))
    assert word == "unchecked" and "does not reach Nov 2024" in reasons


def test_an_invoice_whose_return_is_not_due_says_when_it_is():
    word, reasons, _ = verdict(filed(), date(2027, 1, 4), date(2026, 12, 5))
    assert word == "ok" and "is not due until 20 Jan 2027" in reasons


def test_rule_37a_does_not_apply_to_reverse_charge():
    word, reasons, _ = verdict(filed(last=date(2025, 4, 1)), date(2027, 1, 4), reverse_charge=True)
    assert word == "review" and "37A" not in reasons


def test_a_fault_in_the_registration_outweighs_an_unfiled_return():
    word, _, unfiled = verdict([], date(2027, 1, 4), record={"status": "Suspended"})
    assert (word, unfiled) == ("problem", False)


@pytest.mark.parametrize("lookup", [Finding("pending"), Finding("failed", "outage"), Finding("deferred", "credit")])
def test_a_row_is_unchecked_until_its_history_comes(lookup):
    finding = Finding("charged", seen=RECORD, filings=lookup)
    assert WORDS[judge(Item(PUNE, PUNE), finding, Context(RECORD.checked_at)).level] == "unchecked"


@pytest.mark.parametrize(
    "invoiced, today, word",
    [
        (date(2027, 1, 2), date(2027, 1, 4), "ok"),
        (date(2027, 1, 2), date(2027, 3, 4), "unchecked"),
        (date(2026, 12, 2), date(2027, 1, 20), "ok"),
        (date(2026, 12, 2), date(2027, 1, 21), "unchecked"),
    ],
)
def test_an_older_history_speaks_only_for_returns_that_are_still_not_due(invoiced, today, word):
    now = datetime.combine(today, time(12), INDIA)
    older = Finding("cached", seen=history(filed(), date(2026, 12, 25), False))
    finding = Finding("charged", seen=RECORD._replace(checked_at=now), filings=older)
    assert WORDS[judge(Item(PUNE, PUNE, invoice_date=invoiced), finding, Context(now)).level] == word


def test_the_edge_of_a_history_is_not_taken_for_a_first_return():
    found = standings(filed(), date(2026, 12, 25), registered_on=date(2024, 12, 5))
    assert next(iter(found)) == "Mar 2025"
    stopped = [*filed(last=date(2025, 2, 1)), ("GSTR1", "032025", date(2025, 4, 11))]
    word, reasons, _ = verdict(stopped, date(2027, 1, 4), date(2025, 1, 20), {"registered_on": date(2025, 1, 5)})
    assert word == "review" and "does not reach Jan 2025" in reasons


def test_a_first_return_that_spans_two_years_names_both():
    assert "Dec 2025–Jan 2026" in standings(filed(date(2026, 1, 1)), date(2026, 3, 1), registered_on=date(2025, 12, 28))


@pytest.mark.parametrize(
    "invoiced, word", [(MAY, "unchecked"), (date(2024, 5, 5), "unchecked"), (date(2026, 5, 5), "ok")]
)
def test_a_composition_dealer_s_invoice_is_cleared_only_for_a_quarter_under_the_scheme(invoiced, word):
    rows = filed(last=date(2025, 4, 1)) + filed(date(2026, 1, 1), days=[("CMP08", 18)], every=3)
    assert verdict(rows, date(2027, 1, 4), invoiced, {"taxpayer_type": "Composition"})[0] == word


def test_tax_charged_in_a_quarter_under_composition_is_to_review():
    rows = filed(last=date(2026, 3, 1), days=[("CMP08", 18)], every=3) + filed(date(2026, 4, 1))
    word, reasons, _ = verdict(rows, date(2027, 1, 4), tax=100)
    assert word == "review" and "CMP-08 for Apr–Jun 2025" in reasons and "reach" not in reasons


@pytest.mark.parametrize(
    "before, now, said",
    [
        ("2026-08-05", "2026-08-25", ["Newly in doubt: GSTR-1 for Jul–Sep 2026, GSTR-3B for Jul–Sep 2026."]),
        ("2026-08-25", "2026-09-25", []),
        ("2026-09-25", "2026-10-25", ["Newly overdue: GSTR-1 for Jul–Sep 2026, GSTR-3B for Jul–Sep 2026."]),
        ("2026-10-25", "2026-10-30", []),
    ],
)
def test_a_return_is_news_once_when_in_doubt_and_once_when_overdue(before, now, said):
    registration = RECORD._replace(registered_on=date(2026, 7, 1))
    earlier = history([], date.fromisoformat(before))
    later = history([], date.fromisoformat(now))
    assert [text for _, text in of_returns(PUNE, registration, earlier, later, {})] == said
