"""Two runs against one balance, at the same moment."""

from collections import Counter
from contextlib import nullcontext, suppress
from threading import Barrier, BrokenBarrierError, Thread

import pytest
from django.db import IntegrityError, connection

from billing import ledger
from billing.gate import money
from billing.models import Hold, Lot
from billing.payers import Credits
from tests.helpers import balance, member, paste, table, wait_for_runs
from tests.numbers import numbers
from verify.engine.dispatcher import Dispatcher
from verify.models import Lookup


def test_with_threads(registry):
    user = member(credits=10)
    registry.latency = lambda gstin: 0.05
    runs = [paste(user, numbers(15, start)) for start in (0, 100)]
    with Dispatcher(only=runs[0].key), Dispatcher(only=runs[1].key):
        wait_for_runs()
    rows = table(user, runs[0]) + table(user, runs[1])
    assert Counter(row["Outcome"] for row in rows) == {"charged": 10, "deferred": 20}
    assert registry.calls == Counter(row["GSTIN"] for row in rows if row["Outcome"] == "charged")


def test_with_processes(registry, shared, tmp_path):
    user = member(credits=10)
    registry.latency = lambda gstin: 1  # long enough for the two to overlap
    for start in (0, 100):
        (file := tmp_path / f"{start}.txt").write_text("\n".join(numbers(15, start)))
        shared.start("verify", file, "--user", user.user.email)
    assert [process.wait(60) for process in shared.processes] == [0, 0]
    assert Counter(Lookup.objects.values_list("state", flat=True)) == {"charged": 10, "deferred": 20}
    assert registry.calls == Counter(Lookup.objects.filter(state="charged").values_list("gstin", flat=True))
    assert balance(user) == 0
    assert "pass" in shared.run("audit").stdout


def unguarded_draw(lot_id, count):
    """The usual mistake: write back what was worked out from a balance read earlier."""
    return Lot.objects.filter(pk=lot_id).update(remaining=10 - count)


def holds_won_in_a_race(monkeypatch, gate):
    """Both read the balance before either draws on it, unless the gate keeps one of them out."""
    payer, both_have_read, read = Credits(member(credits=10).account.pk), Barrier(2), Credits.lots

    def lots(self):
        found = read(self)
        with suppress(BrokenBarrierError):
            both_have_read.wait(1)
        return found

    def race():
        with gate():
            payer.reserve(10, "race")
        connection.close()

    monkeypatch.setattr(Credits, "lots", lots)
    threads = [Thread(target=race) for _ in range(2)]
    for step in (Thread.start, Thread.join):
        for thread in threads:
            step(thread)
    return Hold.objects.count()


@pytest.mark.parametrize("gate", [money, nullcontext])
def test_the_conditional_update_holds_with_or_without_the_gate(transactional_db, monkeypatch, gate):
    assert holds_won_in_a_race(monkeypatch, gate) == 10


def test_control_with_the_guard_taken_out_the_same_race_oversells(transactional_db, monkeypatch):
    monkeypatch.setattr(ledger, "draw", unguarded_draw)
    assert holds_won_in_a_race(monkeypatch, nullcontext) == 20


def test_the_database_itself_refuses_an_overdraft(owner):
    with pytest.raises(IntegrityError):
        Lot.objects.update(remaining=-1)
