"""Several providers working as one."""

import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from threading import Event

import pytest
import requests
from django.core import mail
from freezegun import freeze_time

from gstextract import housekeeping
from gstextract.staff.registry import explain
from tests.helpers import balance, check, column, finish, member, paste, wait_for_runs
from tests.numbers import numbers
from tests.processes import wait_until
from verify.engine import books, forecast, health, pace
from verify.engine.dispatcher import Dispatcher
from verify.models import Provider, ProviderDay, Run, Snapshot
from verify.registry import connect
from verify.registry.adapter import Config
from verify.registry.answers import REGISTRATION
from verify.registry.batch import Batch


@pytest.fixture
def second(registry, fakes, settings):
    fake = fakes("sandbox")
    settings.PROVIDERS = [registry.config(), fake.config()]
    return fake


def test_the_first_is_preferred_and_the_second_takes_the_overflow(registry, second, owner, settings):
    check(owner, numbers(5))
    assert (registry.calls.total(), second.calls.total()) == (5, 0)
    settings.PROVIDERS = [registry.config(rate=30), second.config(rate=30)]
    registry.rate = second.rate = 35
    assert column(owner, check(owner, numbers(60, 10))) == ["charged"] * 60
    assert second.calls.total() >= 20 and registry.limited == second.limited == 0


def test_two_dispatchers_share_one_rate(registry, owner, settings):
    settings.PROVIDERS, registry.rate, registry.window = [registry.config(rate=40)], 40, 2.5
    with Dispatcher(), Dispatcher():
        paste(owner, numbers(70))
        wait_for_runs()
    assert (registry.limited, balance(owner)) == (0, 30)


@pytest.mark.parametrize("rate", [1, 60, 100, 3000])
def test_the_pace_keeps_just_under_the_limit(settings, rate):
    settings.RATE_WINDOW = 60
    provider, adapter, sent = Provider("p"), connect(Config("gstinapi_in", "http://127.0.0.1", "k", rate=rate)), []
    for tick in range(12_000):
        if count := pace.room(provider, adapter, REGISTRATION, now := 1e9 + tick / 20):
            pace.record(provider, adapter, REGISTRATION, now, count)
            sent += [now] * count
    assert all(later - earlier > 60 for earlier, later in zip(sent, sent[rate:], strict=False))
    assert len(sent) >= 0.98 * 10 * rate


def test_a_429_costs_no_attempt_and_the_rows_keep_their_place(registry, owner, settings):
    settings.PROVIDERS = [registry.config(concurrency=1)]
    registry.fault = lambda gstin: "429" if registry.calls.total() <= 3 else None
    assert column(owner, check(owner, numbers(3))) == ["charged"] * 3
    assert registry.order == numbers(1) * 3 + numbers(3)


def test_a_number_that_one_cannot_check_goes_to_another(registry, second, owner):
    registry.unsupported.update(numbers(2))
    second.unsupported.update(numbers(1))
    assert column(owner, check(owner, numbers(2))) == ["failed", "charged"]
    assert registry.calls == second.calls == Counter(numbers(2))


def test_a_retry_goes_to_another_provider(registry, second, owner):
    registry.fault = lambda gstin: "500"
    assert column(owner, check(owner, numbers(1))) == ["charged"]
    assert (registry.calls.total(), second.calls.total()) == (1, 1)


def test_killing_one_of_two_providers_loses_no_row_and_charges_none_twice(registry, second):
    user = member(credits=400)
    registry.latency = second.latency = lambda gstin: 0.05
    with Dispatcher():
        run = paste(user, numbers(300))
        wait_until(lambda: registry.calls.total() > 30)
        registry.kill()
        wait_for_runs()
    assert column(user, run) == ["charged"] * 300
    assert (balance(user), Snapshot.objects.count()) == (100, 300)


@pytest.mark.parametrize("fault, said", [("401", "refuses our key"), ("402", "no credit"), ("500", "not answering")])
def test_with_no_usable_provider_a_run_waits_says_why_then_fails_free(registry, owner, settings, fault, said):
    settings.PROVIDER_PATIENCE = 2
    member("staff@example.com", is_staff=True)
    registry.fault = lambda gstin: fault
    with Dispatcher():
        run = paste(owner, numbers(50))
        wait_until(lambda: said in owner.get(run.get_absolute_url()).text)
        wait_for_runs()
    assert (column(owner, run), balance(owner)) == (["failed"] * 50, 100)
    assert registry.calls.total() < 35  # rested and probed, not hammered
    housekeeping.tell_staff()
    housekeeping.tell_staff()
    assert [(one.to, said in one.body) for one in mail.outbox] == [(["staff@example.com"], True)]

    registry.fault = lambda gstin: None
    owner.post(f"/runs/{run.key}/resume/")
    assert column(owner, finish(run)) == ["charged"] * 50


def test_staff_hear_once_of_a_low_balance(registry, owner):
    member("staff@example.com", is_staff=True)
    registry.balance = 110
    for start in (0, 20):
        check(owner, numbers(20, start))
        housekeeping.tell_staff()
    assert ["running low" in one.body for one in mail.outbox] == [True]


def test_the_fall_in_balance_survives_overtaking_replies_and_a_top_up():
    provider = Provider("p")
    replies = [(497, 0), (499, 0), (498, 0), (496, 2), (1494, 4), (495, 3), (1493, 6)]  # balance, sent at
    falls = [books.fall(provider, after, 1, sent_at, now) for now, (after, sent_at) in enumerate(replies, 1)]
    assert sum(falls) == len(replies)


def test_a_gap_is_explained(registry, second, owner, settings, monkeypatch):
    registry.unknown = second.unknown = set(numbers(3))
    check(owner, numbers(8, 2))
    day = ProviderDay.objects.get()
    assert (day.calls, day.not_found, day.billed, day.fall, day.found, explain(day)) == (8, 1, 7, 7, 7, [])
    settings.PROVIDERS = [second.config()]
    check(owner, numbers(2))
    assert "2 billed for misses" in explain(ProviderDay.objects.get(provider="sandbox"))[0]


def test_a_timed_out_chunk_is_retried_once_and_smaller(fakes, settings, owner, monkeypatch):
    fake = fakes("batch")
    settings.PROVIDERS = [fake.config()]
    monkeypatch.setattr(Batch, "seconds", 0.5)
    fake.fault = lambda gstin: "timeout" if len(fake.chunks) == 1 else None
    assert column(owner, check(owner, numbers(40))) == ["charged"] * 40
    assert (fake.chunks, ProviderDay.objects.get().maybe_billed) == ([40, 20, 20], 40)


def test_one_gstextract_verifies_1000_numbers_through_another(registry, install, settings):
    registry.unknown.update(numbers(20, 500))
    install.run("grant", "relay@example.com", 600, "--create")
    key = install.run("apikey", "relay@example.com").stdout.split()[-1]
    upstream = install.serve(GSTEXTRACT_API_RATE="150", **registry.environment())
    settings.PROVIDERS = [Config("batch", f"{upstream.url}/api", key, concurrency=4)]
    user = member(credits=2000)

    with Dispatcher():
        run = paste(user, numbers(1000))
        wait_until(lambda: Provider.objects.filter(fault__contains="no credit").exists(), 90)
        install.run("grant", "relay@example.com", 1000)
        wait_for_runs(90)

    assert Counter(column(user, run)) == {"charged": 980, "not_found": 20}
    assert registry.calls == Counter(numbers(1000))
    day = ProviderDay.objects.get()
    assert day.limited and day.failed  # it met 429s and a 402
    assert day.billed == day.fall == day.found - day.free == 980
    reply = requests.post(f"{upstream.url}/api/v1/gstin/batch", json={"requests": []}, headers={"x-api-key": key})
    assert reply.headers["x-api-remaining-credits"] == str(1600 - 980)


@pytest.mark.parametrize("fault, bad, concurrency", [("html", 40, 8), ("401", 1, 1)])
def test_bad_numbers_at_the_head_of_a_list_do_not_fail_the_rest(registry, owner, settings, fault, bad, concurrency):
    settings.PROVIDERS, settings.RATE_WINDOW = [registry.config(concurrency=concurrency)], 0.5
    registry.fault = lambda gstin: fault if gstin in numbers(bad) else None
    assert column(owner, check(owner, numbers(70))) == ["failed"] * bad + ["charged"] * (70 - bad)


def test_filing_histories_get_their_turn_under_a_rate_limit(second, owner, settings):
    check(owner, numbers(2))
    settings.PROVIDERS, large = [second.config(rate=20)], member("large@example.com", credits=1000)
    with Dispatcher():
        behind = paste(large, numbers(300, 1000))
        wait_until(lambda: second.calls.total() > 22)
        run = paste(owner, numbers(2), filings="on")
        wait_until(lambda: column(owner, run, "Credits") == ["1", "1"], every=0.2)
        assert "pending" in column(large, behind)


def test_a_batch_item_that_is_always_turned_away_is_given_up(fakes, settings, owner):
    fake = fakes("batch")
    settings.PROVIDERS = [fake.config()]
    fake.batch = lambda records: (200, {"results": [{"status": "error", "code": 429, "retryAfter": 0.01}]})
    assert (column(owner, check(owner, numbers(1))), fake.calls.total()) == (["failed"], 10)


def test_a_relay_may_not_answer_with_something_older_than_we_have_had(fakes, settings, owner):
    fake = fakes("batch")
    settings.PROVIDERS, fake.unknown = [fake.config()], set(numbers(1))
    with freeze_time("2026-06-10", tick=True) as clock:
        check(owner, numbers(1))
        clock.move_to("2026-06-11")
        fake.unknown, fake.checked_at = set(), datetime(2026, 6, 1, tzinfo=UTC)
        assert (column(owner, check(owner, numbers(1))), balance(owner)) == (["failed"], 100)


@pytest.mark.parametrize("paused_for", [0, 2])
def test_a_restart_long_after_a_failure_asks_the_provider_before_it_gives_up(registry, owner, paused_for):
    run = paste(owner, numbers(30))
    Run.objects.update(started_at=run.started_at - timedelta(minutes=3))
    trouble = {"fault": "is not answering (HTTP 500)", "failures": 1, "trouble_since": time.time() - 180}
    Provider.objects.create(name=registry.name, paused_until=time.time() + paused_for, **trouble)
    assert column(owner, finish(run)) == ["charged"] * 30


def test_a_provider_that_may_be_called_is_not_given_up():
    assert not health.given_up(Provider("p", trouble_since=1, paused_until=60), now=1000)
    assert health.given_up(Provider("p", trouble_since=1, paused_until=1010), now=1000)


def test_a_run_that_has_stopped_moving_says_why_and_promises_no_time(registry, owner, monkeypatch):
    monkeypatch.setattr(forecast, "STALLED_AFTER", 0.3)
    release = Event()
    registry.latency = lambda gstin: release.wait(30) and 0
    url = paste(owner, numbers(3)).get_absolute_url()
    wait_until(lambda: "lookups are not running" in owner.get(url).text)
    with Dispatcher():
        wait_until(lambda: "slow to answer" in owner.get(url).text)
        assert "few seconds" not in owner.get(url).text
        release.set()
        wait_for_runs()
