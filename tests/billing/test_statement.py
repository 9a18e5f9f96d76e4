"""Past lines never change, and every balance shown really existed."""

import random
from datetime import timedelta
from itertools import accumulate

import pytest
from django.db import connection
from freezegun import freeze_time

from billing import audit, holds, ledger, lines, statement
from billing.gate import money
from billing.models import Entry, Line
from billing.payers import Credits
from tests.helpers import member


@pytest.fixture
def clock():
    with freeze_time("2026-06-01 12:00+05:30") as frozen:
        yield frozen


@pytest.fixture
def account(db, clock):
    account = member(credits=100).account
    yield account
    assert [wrong for wrong, rows in audit.checks().items() if rows.exists()] == []


def charge(account, run, count=1):
    with money():
        holds.spend(dict.fromkeys(Credits(account.pk).reserve(count, run), run))


def shown(account):
    """Each line's amount and balance, oldest first."""
    return [(line.amount, balance) for line, balance in reversed(statement.page(account, size=10_000))]


def test_a_grant_an_expiry_or_a_take_back_in_mid_run_divides_the_run(account, clock):
    charge(account, "run", 10)
    ledger.grant(account, 20, valid_days=1)
    clock.tick(timedelta(hours=23))
    charge(account, "run", 5)
    clock.tick(timedelta(hours=2))
    ledger.expire_lots()
    charge(account, "run", 3)
    ledger.take_back(account.lots.earliest("pk").pk, 7, reason="A mistake")
    charge(account, "run", 2)
    assert shown(account) == [(100, 100), (-10, 90), (20, 110), (-5, 105), (-15, 90), (-3, 87), (-7, 80), (-2, 78)]


def test_two_runs_at_once_have_a_line_each_until_one_ends(account):
    for _ in range(10):
        charge(account, "long")
        charge(account, "short")
    lines.close_for(account.pk, "short")
    past = shown(account)
    charge(account, "long", 5)
    assert past == [(100, 100), (-10, 90), (-10, 80)]
    assert shown(account) == [*past, (-5, 75)]


def test_a_run_that_cost_nothing_divides_no_other(account):
    charge(account, "long")
    lines.close_for(account.pk, "free")
    charge(account, "long")
    assert shown(account) == [(100, 100), (-2, 98)]


def test_a_line_ends_at_india_s_midnight(account, clock):
    clock.move_to("2026-06-01 23:59+05:30")
    charge(account, "run", 4)
    clock.move_to("2026-06-02 00:01+05:30")
    charge(account, "run", 6)
    assert [(line.day.day, line.amount) for line in Line.objects.order_by("pk")] == [(1, 100), (1, -4), (2, -6)]


def test_each_take_back_has_a_line_and_each_form_acts_once(account):
    lot = account.lots.get()
    taken = [ledger.take_back(lot.pk, 10, reason="A mistake", once=form) for form in "AABA"]
    assert taken == [10, 0, 10, 0]
    assert shown(account) == [(100, 100), (-10, 90), (-10, 80)]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL plans by its statistics.")
def test_finding_the_open_lines_does_not_read_an_account_s_history(account):
    assert "open_lines" in account.lines.filter(open=True).explain()


@pytest.mark.parametrize("seed", range(3))
def test_random_histories(account, clock, seed):
    chance = random.Random(seed)
    steps = [
        *[lambda: charge(account, chance.choice("abc"), chance.randint(1, 3))] * 8,
        lambda: lines.close_for(account.pk, chance.choice("abc")),
        lambda: ledger.grant(account, chance.randint(1, 30), valid_days=1),
        lambda: ledger.take_back(account.lots.latest("pk").pk, 4, reason="A mistake"),
        lambda: clock.tick(timedelta(hours=9)),
        ledger.expire_lots,
    ]
    past = []
    for _ in range(150):
        chance.choice(steps)()
        now = shown(account)
        assert now[: len(past)] == past
        past = now[: Line.objects.filter(open=False).count()]

    # Each balance is one that the ledger passed through, and in the same order.
    real = accumulate(Entry.objects.order_by("pk").values_list("amount", flat=True))
    assert all(balance in real for _, balance in shown(account))
