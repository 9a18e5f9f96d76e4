"""What a row costs, through HTTP and the fake provider."""

from collections import Counter
from datetime import timedelta
from threading import Event

import pytest
from django.test import Client
from freezegun import freeze_time

from billing import ledger
from billing.models import Entry, Hold, Lot
from tests.helpers import balance, check, column, finish, member, paste, table, wait_for_runs
from tests.numbers import numbers
from tests.processes import wait_until
from verify.engine.dispatcher import Dispatcher
from verify.models import Run, Snapshot
from verify.registry import samples
from verify.registry.adapter import Adapter


def test_a_mixed_list_bills_its_fresh_found_numbers_and_nothing_the_second_time(registry, owner, stranger):
    cached, fresh, unknown = numbers(10), numbers(25, 100), numbers(5, 200)
    registry.unknown.update(unknown)
    check(stranger, cached)
    listed = [*cached, *fresh, *unknown, *fresh[:4], "NA", *(gstin[:14] for gstin in fresh[:5])]

    run = check(owner, listed)

    expected = {"cached": 10, "charged": 25, "not_found": 5, "duplicate": 4, "blank": 1, "invalid": 5}
    assert Counter(column(owner, run)) == expected
    assert column(owner, run, "Input") == listed
    assert sum(map(int, column(owner, run, "Credits"))) == run.credits == 25
    assert balance(owner) == 75

    again = check(owner, listed)
    assert (again.credits, balance(owner)) == (0, 75)
    assert registry.calls == Counter(cached + fresh + unknown)


@pytest.mark.parametrize("days, outcome", [(29, "cached"), (31, "charged")])
def test_the_cache_lasts_30_days(registry, owner, days, outcome):
    with freeze_time("2026-06-01", tick=True) as clock:
        check(owner, numbers(1))
        clock.move_to(clock() + timedelta(days))
        owner.force_login(owner.user)
        assert column(owner, check(owner, numbers(1))) == [outcome]


@pytest.mark.parametrize("hours, calls", [(5, 1), (7, 2)])
def test_not_found_is_remembered_for_6_hours(registry, owner, hours, calls):
    registry.unknown.update(numbers(1))
    with freeze_time("2026-06-01", tick=True) as clock:
        check(owner, numbers(1))
        clock.move_to(clock() + timedelta(hours=hours))
        assert column(owner, check(owner, numbers(1))) == ["not_found"]
    assert registry.calls.total() == calls


def test_an_older_record_never_stands_in_for_a_newer_answer_that_expired(registry, owner):
    with freeze_time("2026-06-01", tick=True) as clock:
        run = check(owner, numbers(1))
        registry.unknown.update(numbers(1))
        owner.post(f"/runs/{run.key}/recheck/", {"gstin": numbers(1)[0]})
        finish()
        clock.move_to("2026-06-02")
        assert column(owner, check(owner, numbers(1))) == ["not_found"]


def test_the_quota_renews_at_midnight_in_india(registry, client):
    with freeze_time("2026-06-01 18:25:00", tick=True) as clock:
        run = check(client, numbers(12))
        assert column(client, run) == ["charged"] * 10 + ["deferred"] * 2
        assert "0 free lookups left today" in client.get("/").text
        clock.move_to("2026-06-01 18:29:00")
        client.post(f"/runs/{run.key}/resume/")
        assert column(client, finish(run))[10:] == ["deferred"] * 2
        clock.move_to("2026-06-01 18:30:00")
        client.post(f"/runs/{run.key}/resume/")
        assert column(client, finish(run)) == ["charged"] * 12
        assert "8 free lookups left today" in client.get("/").text


def test_the_site_has_a_daily_quota_too(registry, settings):
    settings.SITE_DAILY_QUOTA = 13
    check(Client(REMOTE_ADDR="192.0.2.1"), numbers(10))
    second = Client(REMOTE_ADDR="192.0.2.2")
    assert column(second, check(second, numbers(5, 10))) == ["charged"] * 3 + ["deferred"] * 2


def test_lots_are_spent_soonest_expiry_first_and_not_at_their_expiry(registry):
    with freeze_time("2026-06-01", tick=True) as clock:
        user = member(credits=2)
        late, soon = (ledger.grant(user.account, 3, valid_days=days) for days in (9, 5))
        check(user, numbers(2))
        assert list(Lot.objects.order_by("pk").values_list("remaining", flat=True)) == [2, 3, 1]
        clock.move_to(soon.expires_at)
        assert column(user, check(user, numbers(6, 10))) == ["charged"] * 5 + ["deferred"]
        ledger.expire_lots()
    assert Entry.objects.get(kind="expiry").amount == -1
    assert late.entries.filter(kind="charge").count() == 3


def test_a_refund_goes_to_the_next_row(registry):
    user, listed = member(credits=10), numbers(20)
    registry.unknown.update(listed[:3])
    registry.latency = lambda gstin: 0.2 if gstin in registry.unknown else 0
    assert column(user, check(user, listed)) == ["not_found"] * 3 + ["charged"] * 10 + ["deferred"] * 7
    assert set(registry.calls) == set(listed[:13])


def test_cached_records_are_free_with_no_credits(registry, owner):
    check(owner, numbers(2))
    broke = member("broke@example.com")
    assert column(broke, check(broke, numbers(3) + numbers(1, 2))) == ["cached", "cached", "deferred", "deferred"]


def test_two_users_asking_at_once_cause_one_call_and_one_charge(registry, owner, stranger):
    registry.latency = lambda gstin: 0.3
    with Dispatcher(), Dispatcher():
        runs = [paste(client, numbers(1)) for client in (owner, stranger)]
        wait_for_runs()
    assert sorted(column(owner, runs[0]) + column(stranger, runs[1])) == ["cached", "charged"]
    assert (registry.calls.total(), balance(owner) + balance(stranger)) == (1, 199)


def test_if_the_leader_fails_the_next_reserves_for_itself(registry, owner, stranger):
    registry.latency = lambda gstin: 0.3
    registry.fault = lambda gstin: "500" if registry.calls[gstin] == 1 else None
    with Dispatcher():
        leader = paste(owner, numbers(1))
        wait_until(lambda: registry.calls)
        waiter = paste(stranger, numbers(1))
        owner.post(f"/runs/{leader.key}/cancel/")
        wait_for_runs()
    assert (column(owner, leader), column(stranger, waiter)) == (["cached"], ["charged"])
    assert (balance(owner), balance(stranger)) == (100, 99)


@pytest.mark.parametrize("fault", ["timeout", "500", "html", "other", "404"])
def test_a_failure_is_free_uncached_and_never_reads_as_not_found(registry, owner, fault, monkeypatch):
    monkeypatch.setattr(Adapter, "seconds", 0.3)
    registry.fault = lambda gstin: fault
    run = check(owner, numbers(1))
    [row] = table(owner, run)
    assert (row["Outcome"], row["Verdict"], row["Status"]) == ("failed", "unchecked", "")
    assert "not found" not in row["Reason"].lower()
    assert (balance(owner), Snapshot.objects.count(), registry.calls.total()) == (100, 0, 3)

    registry.fault = lambda gstin: None
    owner.post(f"/runs/{run.key}/resume/")
    assert column(owner, finish(run)) == ["charged"]


def test_no_call_starts_without_a_committed_hold_and_none_is_held_early(registry, owner):
    release = Event()
    registry.latency = lambda gstin: release.wait(20) and 0
    with Dispatcher():
        run = paste(owner, numbers(30))
        wait_until(lambda: registry.calls.total() == 8)
        assert (Hold.objects.filter(state="open").count(), balance(owner)) == (8, 92)
        assert "8 on hold" in owner.get("/dashboard/").text
        owner.post(f"/runs/{run.key}/cancel/")
        release.set()
        wait_for_runs()
    assert column(owner, run) == ["charged"] * 8 + ["deferred"] * 22
    owner.post(f"/runs/{run.key}/resume/")
    assert column(owner, finish(run)) == ["charged"] * 30
    assert max(registry.calls.values()) == 1


def test_submitting_the_form_twice_is_one_run(registry, owner):
    first, second = (paste(owner, numbers(3), submission="same") for _ in range(2))
    assert first == second != paste(owner, numbers(4), submission="same")
    assert Run.objects.count() == 2


def test_a_small_paste_does_not_wait_behind_a_large_run(registry, owner):
    large = member("large@example.com", credits=1000)
    registry.latency = lambda gstin: 0.02
    paste(large, numbers(300, 1000))
    check(owner, numbers(10))
    assert set(numbers(10)) <= set(registry.order[:60])


def test_misses_are_limited_only_on_trial(registry, settings, owner, client):
    settings.DAILY_MISSES = 4
    registry.unknown.update(numbers(20))
    assert column(client, check(client, numbers(6))) == ["not_found"] * 4 + ["deferred"] * 2
    assert column(owner, check(owner, numbers(6, 10))) == ["not_found"] * 6


def test_with_no_provider_a_real_number_is_not_checked_and_samples_are_marked(owner):
    real, sample = table(owner, paste(owner, [*numbers(1), samples.NUMBERS[0]]))
    assert (real["Outcome"], real["Status"]) == ("failed", "")
    assert "no registry provider is set up" in real["Reason"] and "GSTEXTRACT_PROVIDERS" in real["Reason"]
    assert (sample["Status"], sample["Source"]) == ("Active", "samples")
    assert "invented" in sample["Reason"] and balance(owner) == 100


def test_samples_never_go_to_a_provider(registry, owner):
    run = check(owner, [], sample="1")
    owner.post(f"/runs/{run.key}/recheck/", {"gstin": samples.NUMBERS[0]})
    finish()
    assert Counter(column(owner, run, "Verdict")) == {"ok": 5, "problem": 4, "review": 1}
    assert (Run.objects.count(), registry.calls.total(), balance(owner)) == (2, 0, 100)


def test_deleting_a_run_does_not_make_its_calls_free(registry, owner):
    release = Event()
    registry.latency = lambda gstin: release.wait(20) and 0
    with Dispatcher():
        run = paste(owner, numbers(20))
        wait_until(lambda: registry.calls.total() == 8)
        assert "still out" in owner.post(f"/runs/{run.key}/delete/", follow=True).text
        release.set()
        wait_for_runs()
    assert balance(owner) == 92


def test_a_resumed_run_says_how_old_a_cached_answer_is(registry, settings):
    settings.SESSION_COOKIE_AGE = 10**8
    with freeze_time("2026-06-01", tick=True) as clock:
        broke = member("broke@example.com")
        run = check(broke, numbers(1))
        check(member(credits=1), numbers(1))
        clock.move_to("2026-06-21")
        broke.post(f"/runs/{run.key}/resume/")
        assert "20 days earlier" in column(broke, run, "Reason")[0]
