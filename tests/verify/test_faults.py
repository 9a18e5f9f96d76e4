"""What must not kill the dispatcher or stall other runs."""

import signal
import sqlite3
import time
from contextlib import closing
from threading import Event

import pytest
import requests
from django.db import OperationalError, connection

from billing.models import Hold
from tests.helpers import balance, check, column, member, paste, wait_for_runs
from tests.numbers import numbers
from tests.processes import wait_until
from verify import verdicts
from verify.engine import claim, settle, snapshots
from verify.engine.dispatcher import Dispatcher
from verify.models import Flight, Lease, Run, Snapshot


def test_a_poisonous_answer_fails_alone(registry, owner, monkeypatch):
    store, [poison] = snapshots.store, numbers(1, 3)

    def choke(answers):
        if any(answer.gstin == poison for answer in answers):
            raise ValueError("poison")
        return store(answers)

    monkeypatch.setattr(snapshots, "store", choke)
    assert column(owner, check(owner, numbers(20))) == ["charged"] * 3 + ["failed"] + ["charged"] * 16
    assert balance(owner) == 81


def test_a_row_that_cannot_be_judged_is_never_ok(registry, owner, monkeypatch):
    monkeypatch.setattr(verdicts, "status", lambda *arguments: 1 / 0)
    assert column(owner, check(owner, numbers(1)), "Verdict") == ["unchecked"]


def test_a_poisonous_run_stalls_no_other(registry, owner, stranger, monkeypatch):
    poisonous, reserve = paste(stranger, numbers(5, 100)), claim.reserve
    monkeypatch.setattr(claim, "reserve", lambda run, *rest: 1 / 0 if run == poisonous else reserve(run, *rest))
    with Dispatcher():
        run = paste(owner, numbers(20))
        wait_until(Run.objects.filter(pk=run.pk, state="done").exists)
    assert (balance(owner), balance(stranger)) == (80, 100)


def test_answers_are_kept_while_the_disk_is_full(registry, owner, monkeypatch):
    end_holds, failures = settle.end_holds, iter(range(3))

    def full(*arguments):
        end_holds(*arguments)
        if next(failures, None) is not None:
            raise OperationalError("database or disk is full")

    monkeypatch.setattr(settle, "end_holds", full)
    assert column(owner, check(owner, numbers(10))) == ["charged"] * 10
    assert (registry.calls.total(), Snapshot.objects.count(), balance(owner)) == (10, 10, 90)


def test_a_locked_database_or_a_lost_connection(registry, owner, monkeypatch):
    registry.latency = lambda gstin: 0.1
    if connection.vendor == "sqlite":
        monkeypatch.setitem(connection.settings_dict["OPTIONS"], "timeout", 0.1)
    with Dispatcher():
        run = paste(owner, numbers(40))
        wait_until(lambda: registry.calls)
        if connection.vendor == "sqlite":
            with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=20)) as other:
                other.execute("BEGIN IMMEDIATE")
                time.sleep(1)
        else:
            others = "datname = current_database() AND pid != pg_backend_pid()"
            connection.cursor().execute(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}")
        wait_for_runs()
    assert (column(owner, run), balance(owner)) == (["charged"] * 40, 60)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
@pytest.mark.parametrize("command", [["work"], ["serve", "--port", 0]])
def test_stopping_finishes_the_calls_in_flight(registry, shared, owner, stop, command):
    release = Event()
    registry.latency = lambda gstin: release.wait(30) and 0
    paste(owner, numbers(30))
    process = shared.start(*command)
    wait_until(lambda: registry.calls.total() == 8)
    process.send_signal(stop)
    time.sleep(1.5)
    release.set()
    assert process.wait(30) == 0, process.output()
    assert (registry.calls.total(), Snapshot.objects.count(), balance(owner)) == (8, 8, 92)
    assert not (Flight.objects.exists() or Lease.objects.exists())


def test_after_a_kill_a_restart_releases_the_holds_and_carries_on(registry, shared, owner):
    release = Event()
    registry.latency = lambda gstin: release.wait(30) and 0
    run, first = paste(owner, numbers(12)), shared.start("work", TEST_LEASE_SECONDS="2")
    wait_until(lambda: registry.calls.total() == 8)
    first.kill()
    release.set()
    assert Hold.objects.filter(state="open").count() == 8
    shared.start("work")
    wait_for_runs()
    assert (column(owner, run), balance(owner)) == (["charged"] * 12, 88)


def test_a_frozen_worker_s_late_answers_are_stored_and_charge_nothing(registry, shared):
    user, release = member(credits=100), Event()
    registry.latency = lambda gstin: release.wait(30) and 0
    run, frozen = paste(user, numbers(4)), shared.start("work", TEST_LEASE_SECONDS="2")
    wait_until(lambda: registry.calls.total() == 4)
    wait_until(lambda: freeze_between_turns(frozen))
    release.set()
    with Dispatcher():
        wait_for_runs()
    frozen.send_signal(signal.SIGCONT)
    wait_until(lambda: Snapshot.objects.count() == 8)
    wait_for_runs()
    assert (column(user, run), balance(user)) == (["charged"] * 4, 96)


def freeze_between_turns(process):
    """PostgreSQL ends a frozen transaction by itself. SQLite's lock would stay until the process moved."""
    process.send_signal(signal.SIGSTOP)
    time.sleep(0.1)
    try:
        if connection.vendor == "sqlite":
            with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=0.1)) as other:
                other.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError:
        process.send_signal(signal.SIGCONT)
        return False
    return True


def test_healthz_fails_when_no_dispatcher_is_alive(shared, client):
    assert client.get("/healthz").status_code == 503
    with Dispatcher(only="one run"):
        assert client.get("/healthz").status_code == 503
    assert requests.get(f"{shared.serve().url}/healthz", headers={"Host": "balancer"}).text == "ok"
