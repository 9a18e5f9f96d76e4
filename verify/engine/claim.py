"""Chooses the lookups that can start now, and reserves for them. Runs inside `money()`."""

import itertools
import time
from collections import Counter, defaultdict
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from billing import counters, sql
from verify.engine import endings, health, means, pace, snapshots
from verify.engine.calls import Call, Claim, Source
from verify.models import Run
from verify.registry.answers import FILINGS, REGISTRATION, Ask

HEAD_START = 10  # seconds for which a failed lookup is left to the other providers


class Turns:
    """Who has calls out, and who was served last. Turns go by payer, then by run."""

    def __init__(self) -> None:
        self.began = time.time()
        self.clock = itertools.count(1)
        self.served: dict[str | int, int] = {}
        self.flying = Counter[str | int]()
        self.calls: dict[str, set[str]] = {}
        self.cut_offs: dict[int, means.CutOff] = {}

    def read(self, runs: dict[int, Run]) -> None:
        self.flying, self.calls = Counter(), defaultdict(set)
        for provider, token, run_id, count in sql.fetch(
            "SELECT provider, token, run_id, COUNT(hold_id) FROM verify_flight GROUP BY provider, token, run_id"
        ):
            self.calls[provider].add(token)
            self.flying[run_id] += count
        for run in runs.values():
            self.flying[run.payer.key] += self.flying[run.pk]
        self.cut_offs = {pk: cut_off for pk, cut_off in self.cut_offs.items() if pk in runs}
        self.served = {key: turn for key, turn in self.served.items() if key in self.flying or key in runs}

    def order(self, run: Run) -> tuple[int, ...]:
        payer = run.payer.key
        return (self.flying[payer], self.served.get(payer, 0), self.flying[run.pk], self.served.get(run.pk, 0), run.pk)

    def note(self, run: Run, count: int) -> None:
        for key in (run.payer.key, run.pk):
            self.flying[key] += count
            self.served[key] = next(self.clock)


def claim(dispatcher: str, source: Source, runs: list[Run], turns: Turns, now: float) -> list[Call]:
    adapter, provider = source
    chunk = adapter.chunk
    slots = health.free_calls(provider, adapter, len(turns.calls[provider.name]), now) * chunk
    runs = [run for run in runs if slots and not run.stop and run.pending > turns.flying[run.pk]]
    queues = [(run, kind) for run in runs for kind in adapter.calls_for if kind == REGISTRATION or run.with_filings]
    taken: list[Claim] = []
    call_name = f"{dispatcher}:{next(turns.clock)}"
    while queues and len(taken) < slots:
        run, kind = min(queues, key=lambda queue: (turns.order(queue[0]), queue[1] == FILINGS))
        share = max(1, (slots - len(taken)) // len({run.pk for run, _ in queues}))
        left = 0 if run.stop else run.pending - turns.flying[run.pk]
        small_run = left if run.asked <= pace.SMALL_RUN else 0
        room = pace.room(provider, adapter, kind, now, small_run)
        if left > 0 and not room and adapter.calls_for[kind] > 1 and next_up(run, kind, source, 1, turns, now):
            break  # it is this run's turn, so let room build up; single calls would take it as it came
        lookups = next_up(run, kind, source, wanted, turns, now) if (wanted := min(share, left, room)) > 0 else []
        fresh = endings.take_cached(run, lookups)  # nobody else can claim them now, so this reading is final
        hold_ids = reserve(run, len(fresh), turns) if fresh else []
        if len(lookups) < share or len(hold_ids) < len(fresh):
            queues.remove((run, kind))
        if hold_ids:
            flights = [
                (one.gstin, kind, dispatcher, provider.name, f"{call_name}:{place // chunk}", run.pk, one.id, hold)
                for place, (one, hold) in enumerate(zip(fresh, hold_ids, strict=False), len(taken))
            ]
            columns = "gstin, kind, dispatcher, provider, token, run_id, lookup_id, hold_id"
            flight_ids = sql.insert("verify_flight", columns, flights)
            taken += map(Claim, fresh, flight_ids, asks_for(fresh, adapter.batches))
            pace.record(provider, adapter, kind, now, len(hold_ids))
            turns.note(run, len(hold_ids))
    return [Call(provider.name, now, claims) for claims in sql.chunks(taken, chunk)]


def next_up(run: Run, kind: str, source: Source, count: int, turns: Turns, now: float) -> list[endings.Waiting]:
    name = source.provider.name
    # The numbers at the head of a list may be what got the provider rested, so every other probe is at random.
    rests = source.provider.rests
    order = "priority" if not rests else "attempts, priority" if rests % 2 else "attempts, RANDOM()"
    cut_off = means.cut_off(run, turns.flying[run.pk], turns.cut_offs, now)
    return endings.waiting(
        "run_id = %s AND kind = %s AND priority <= %s AND retry_at <= %s AND refused_by NOT LIKE %s "
        f"AND NOT (failed_by = %s AND retry_at > %s) AND {endings.NOT_FLYING} ORDER BY {order} LIMIT %s",
        *(run.pk, kind, cut_off, now, f"%<{name}>%", name, now - HEAD_START, count),
    )


def asks_for(lookups: list[endings.Waiting], relayed: bool) -> list[Ask]:
    """A relay has a cache of its own, and must not answer with something older than we have had already."""
    now = timezone.now()
    oldest = [sql.aware(one.not_before) for one in lookups]
    if relayed:
        had = snapshots.newest([(one.gstin, one.kind) for one in lookups])
        for place, one in enumerate(lookups):
            if hit := had.get((one.gstin, one.kind)):
                oldest[place] = max(oldest[place], hit.checked_at)
    days = [min(30, max(0, (now - moment) // timedelta(1))) for moment in oldest]
    return [Ask(one.gstin, one.kind, age) for one, age in zip(lookups, days, strict=True)]


def misses_scope(run: Run) -> str:
    return f"misses:{run.payer.key}"


def allowance(run: Run, turns: Turns) -> tuple[int, str]:
    """How many more calls the run may have out, apart from what its payer has; and what limits it."""
    limits = [(pace.UNLIMITED, "")]
    if run.credit_cap is not None:
        limits.append((run.credit_cap - run.credits - run.quota_used - turns.flying[run.pk], "cap"))
    if run.on_trial and run.payer.on_trial():
        left = counters.left(misses_scope(run), settings.DAILY_MISSES)
        limits.append((left - turns.flying[run.payer.key], "misses"))
    return min(limits)


def reserve(run: Run, wanted: int, turns: Turns) -> list[int]:
    allowed = min(wanted, allowance(run, turns)[0])
    hold_ids = run.payer.reserve(allowed, run.key) if allowed > 0 else []
    if not hold_ids:
        stop_if_spent(run, turns)
    return hold_ids


def stop_if_spent(run: Run, turns: Turns) -> None:
    """A hold that is still out may come back, and then its refund goes to the next row."""
    allowed, why = allowance(run, turns)
    if allowed <= 0 and not turns.flying[run.pk if why == "cap" else run.payer.key]:
        run.stop = why
    elif not turns.flying[run.payer.key] and not run.payer.available() and not run.payer.on_hold():
        run.stop = "credit" if run.account_id else "quota"
    if run.stop:
        endings.save(run)
