"""Rechecks of a run or a row: what they cost, and what they may claim."""

from datetime import date

import pytest
from freezegun import freeze_time

from tests.filers import filed
from tests.helpers import balance, check, column, finish, member, run_at, upload
from tests.numbers import numbers
from verify.models import Run

FIRST, SECOND = LISTED = numbers(2)
CANCELLED = {"status": "Cancelled", "cancelled": date(2026, 3, 1)}


@pytest.fixture
def clock(settings):
    settings.SESSION_COOKIE_AGE = 10**8
    with freeze_time("2026-06-01 06:00", tick=True) as frozen:
        yield frozen


@pytest.fixture
def sandbox(fakes, settings, transactional_db):
    fake = fakes("sandbox")
    settings.PROVIDERS = [fake.config()]
    fake.filings.update({FIRST: filed(last=date(2026, 3, 1)), SECOND: filed()})
    return fake


@pytest.fixture
def user(sandbox, clock):
    return member(credits=100)


def recheck(user, run, **form):
    return finish(run_at(user.post(f"/runs/{run.key}/recheck/", form)))


def page(user, run):
    return user.get(run.get_absolute_url()).text


@pytest.mark.parametrize("later", ["2026-06-01 07:00", "2026-09-01"])
def test_a_newer_answer_wins_in_a_recheck_of_another_row(sandbox, user, clock, later):
    first = check(user, LISTED)
    sandbox.records[FIRST] = CANCELLED
    recheck(user, first, gstin=FIRST)
    clock.move_to(later)
    newest = recheck(user, first, gstin=SECOND)
    assert (column(user, newest, "Status"), newest.credits) == (["Cancelled", "Active"], 1)


def test_a_newer_answer_wins_over_the_one_that_a_preview_found(sandbox, user):
    first = check(user, LISTED)
    draft = run_at(upload(user, "\n".join(LISTED)))
    sandbox.records[FIRST] = CANCELLED
    recheck(user, first, gstin=FIRST)
    user.post(f"/runs/{draft.key}/start/")
    assert column(user, Run.objects.get(key=draft.key), "Status") == ["Cancelled", "Active"]


def test_a_run_links_to_its_recheck_and_never_charges_for_it_again(user, clock):
    check(user, LISTED)
    clock.move_to("2026-06-20")
    first = check(user, LISTED)
    second = recheck(user, first)
    assert second.get_absolute_url() in page(user, first) and "older answer" not in page(user, first)
    assert [recheck(user, first).credits, recheck(user, first, gstin=FIRST).credits, balance(user)] == [0, 0, 96]
    assert recheck(user, second, gstin=FIRST).credits == 1


def test_newer_answers_that_someone_else_paid_for_are_offered_free(user, clock):
    check(user, LISTED)
    clock.move_to("2026-06-20")
    mine = check(user, LISTED)
    other = member("other@example.com", credits=5)
    recheck(other, check(other, LISTED))
    assert "Show the newer answers, at no cost" in page(user, mine)
    assert "2 of 2 suppliers rechecked" in page(user, recheck(user, mine, most=0))


def test_a_recheck_of_one_row_names_it_and_speaks_for_no_other(user, clock):
    first = check(user, LISTED)
    clock.move_to("2026-06-03 06:00")
    second = recheck(user, first, gstin=SECOND)
    text = page(user, second)
    assert f"1 of 2 suppliers rechecked, as of 3 Jun 2026, 11:30: FIRM {SECOND[2:12]}" in text
    assert "For 1 supplier, the answer is still that of 1 Jun 2026, 11:30." in text and "Nothing changed" not in text
    assert user.get(second.get_absolute_url(), {"show": "rechecked"}).text.count('<tbody id="row-') == 1


def test_nothing_changed_is_said_when_all_were_compared(user):
    text = page(user, recheck(user, check(user, [SECOND], filings="on"), gstin=SECOND))
    assert "Nothing changed since the last check. 1 of 1 supplier rechecked" in text


def test_a_failed_recheck_claims_nothing_and_keeps_what_was_known(sandbox, user):
    sandbox.records[SECOND] = CANCELLED
    run = check(user, LISTED, filings="on")
    sandbox.fault = lambda gstin: "500"
    for gstin in LISTED:
        run = recheck(user, run, gstin=gstin)
        text = page(user, run)
        assert "1 problem, 1 to review; 1 flagged row not fully checked" in text
        assert "No supplier was rechecked." in text and "Nothing changed" not in text


def test_a_row_s_recheck_fetches_its_returns_and_reports_only_what_is_new(sandbox, user, clock):
    first = check(user, LISTED, filings="on")
    assert "Recheck now, at most 2 credits" in user.get(f"/runs/{first.key}/rows/1/").text
    second = recheck(user, first, gstin=FIRST)
    assert (column(user, second, "Verdict"), column(user, second, "Change")) == (["review", "ok"], ["", ""])
    sandbox.filings[FIRST] = filed()
    third = recheck(user, second, gstin=FIRST)
    assert column(user, third, "Change")[0] == "Now filed: GSTR-1 for Apr 2026, GSTR-3B for Apr 2026."
    assert (column(user, third, "Verdict"), second.credits, third.credits) == (["ok", "ok"], 2, 2)


def test_a_registration_that_comes_free_in_a_recheck_is_not_cleared_without_its_returns(sandbox, user):
    sandbox.fault = lambda gstin: "500" if gstin == FIRST else None
    first = check(user, LISTED, filings="on")
    sandbox.fault = lambda gstin: None
    check(user, [FIRST])
    assert column(user, recheck(user, first, gstin=SECOND), "Verdict") == ["unchecked", "ok"]


def test_an_expired_history_is_not_carried_over_as_clean(sandbox, user, clock):
    sandbox.filings[FIRST] = filed(last=date(2026, 4, 1))
    first = check(user, LISTED, filings="on")
    clock.move_to("2026-10-01")
    check(member("other@example.com", credits=1), [FIRST])
    second = recheck(user, first, gstin=SECOND)
    assert column(user, second, "Verdict") == ["unchecked", "ok"] and "Nothing changed" not in page(user, second)
    user.post(f"/runs/{second.key}/resume/")
    assert column(user, finish(second), "Change")[0].startswith("Newly overdue: GSTR-1 for May 2026 to Aug 2026")
