"""A supplier's record, as it would be shown to a tax officer."""

from datetime import date

import pytest
from bs4 import BeautifulSoup
from freezegun import freeze_time

from tests.filers import filed
from tests.helpers import check, column, finish, member, paste, run_at
from tests.numbers import numbers

SUPPLIER, OTHER = numbers(2)
CANCELLED = {"status": "Cancelled", "cancelled": date(2026, 3, 1)}


@pytest.fixture
def sandbox(fakes, settings, transactional_db):
    fake = fakes("sandbox")
    settings.PROVIDERS = [fake.config()]
    settings.SESSION_COOKIE_AGE = 10**8
    return fake


@pytest.fixture
def clock(sandbox):
    with freeze_time("2026-03-10 06:00", tick=True) as frozen:
        yield frozen


def record(user):
    return BeautifulSoup(user.get(f"/suppliers/{SUPPLIER}/").text, "html.parser")


def checks(user):
    return [[" ".join(cell.text.split()) for cell in row("td")] for row in record(user).select(".checks tbody tr")]


def test_it_shows_only_what_this_user_saw(sandbox, owner, stranger):
    check(owner, [SUPPLIER])
    assert stranger.get(f"/suppliers/{SUPPLIER}/").status_code == 404


def test_a_cached_answer_has_both_its_times_and_a_source_in_words(clock):
    user = member(credits=10)
    check(member("other@example.com", credits=1), [SUPPLIER])
    clock.move_to("2026-03-20 09:00")
    first = check(user, [SUPPLIER, OTHER])
    check(user, [SUPPLIER])
    clock.move_to("2026-03-22")
    finish(run_at(user.post(f"/runs/{first.key}/recheck/", {"gstin": OTHER})))  # no check of this supplier
    source = "GST registry, through the data provider Sandbox.co.in"
    assert checks(user) == [["20 Mar 2026, 14:30", "10 Mar 2026, 11:30", "Active Regular", source]]


def test_an_answer_that_came_on_resuming_is_dated_then(clock):
    user = member()
    run = finish(paste(user, [SUPPLIER]))
    clock.move_to("2026-03-12 06:00")
    check(member("other@example.com", credits=1), [SUPPLIER])
    clock.move_to("2026-03-15 06:00")
    user.post(f"/runs/{run.key}/resume/")
    assert checks(user)[0][:2] == ["15 Mar 2026, 11:30", "12 Mar 2026, 11:30"]


def test_a_restored_supplier_is_never_called_cancelled_with_back_effect(sandbox, clock):
    user = member(credits=10)
    sandbox.records[SUPPLIER] = CANCELLED
    march = check(user, [SUPPLIER, OTHER])
    clock.move_to("2026-05-01")
    sandbox.records[SUPPLIER] = {}
    check(user, [SUPPLIER])
    again = finish(run_at(user.post(f"/runs/{march.key}/recheck/", {"gstin": OTHER})))
    assert "back effect" not in str(column(user, again, "Reason")) + record(user).text
    assert "Restored to Active" in checks(user)[0][2]


def test_returns_filed_stay_on_the_page_after_a_back_dated_cancellation(sandbox, clock):
    clock.move_to("2026-12-25")
    user = member(credits=10)
    sandbox.filings[SUPPLIER] = filed()
    sandbox.records[SUPPLIER] = {"status": "Cancelled suo-moto", "cancelled": date(2024, 6, 1)}
    check(user, [SUPPLIER], filings="on")
    page = record(user)
    assert len(page.select("td.on-time")) == 2 * 21
    assert page.select("h2")[0].text == "What your checks showed"
