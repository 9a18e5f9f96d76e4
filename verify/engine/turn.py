"""One transaction of a dispatcher: settle what has landed, then start what can start."""

from collections.abc import Callable
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone

from verify.engine import claim, endings, health, leases, runs, settle, state
from verify.engine.calls import Call, Landed, Source
from verify.findings import FAILED, NOBODY_FOR
from verify.models import Provider, Run
from verify.registry.adapter import Adapter
from verify.registry.answers import FILINGS, REGISTRATION

IDLE = 0.25  # how soon work from another process is noticed, in seconds


class Started(NamedTuple):
    calls: list[Call]
    wait: float  # until the next turn is worth taking, if nothing lands first


def take_turn(
    name: str,
    adapters: dict[str, Adapter],
    landed: list[Landed],
    turns: claim.Turns,
    serves: Callable[[Run], bool],
    review: bool,
    now: float,
) -> Started:
    """Call it inside `money()`. With `review`, also looks for runs that can get no further."""
    running, stored = state.running_runs(), state.providers()
    sources = {key: Source(adapter, stored.get(key) or Provider(key)) for key, adapter in adapters.items()}
    before = {key: dict(vars(provider)) for key, provider in stored.items()}

    for run in running.values():
        if run.deadline and run.deadline <= timezone.now() and serves(run):
            runs.close(run, "time")
    if landed:
        settle.settle(landed, sources, running, now)
        # A failed probe is the moment to give up: by the next review, its pause may be over.
        review = review or any(sources[call.provider].provider.fault for call, _ in landed)

    turns.read(running)
    mine = [run for run in running.values() if run.pending and serves(run)]
    for run in mine:
        if run.deadline and not run.stop and (run.deadline - timezone.now()).total_seconds() < settings.API_WAIT / 4:
            run.stop = "time"  # a call started now would probably be paid for and come too late
    for run in mine if review else ():
        if not run.stop:
            fail_if_stranded(run, sources, turns.began, now)
        if run.pending and not run.stop and sources and not turns.flying[run.pk]:
            claim.stop_if_spent(run, turns)
    calls = [call for source in sources.values() for call in claim.claim(name, source, mine, turns, now)]
    more = [runs.wind_down(run) for run in mine if run.pending and run.stop]

    for key, (_, provider) in sources.items():
        state.save_provider(provider, before.get(key))
    soon = [max(provider.next_at, provider.paused_until) - now for _, provider in sources.values()]
    return Started(calls, 0 if any(more) else min([IDLE, *(wait for wait in soon if wait > 0)]))


def fail_if_stranded(run: Run, sources: dict[str, Source], working_since: float, now: float) -> None:
    """Fails, free, the lookups that no provider in working order is left to take."""
    if not sources and leases.live().filter(has_providers=True).exists():
        return
    # Time in which the dispatcher was stopped is no time spent waiting for a provider.
    waited = now - max(run.started_at.timestamp(), working_since) >= settings.PROVIDER_PATIENCE
    for kind in (REGISTRATION, FILINGS) if run.with_filings else (REGISTRATION,):
        able = [provider for adapter, provider in sources.values() if kind in adapter.calls_for]
        working = [provider.name for provider in able if not (waited and health.given_up(provider, now))]
        refused = "".join(" AND refused_by LIKE %s" for _ in working)
        if waited or not able:
            condition = f"run_id = %s AND kind = %s{refused} AND {endings.NOT_FLYING} LIMIT %s"
            stranded = endings.waiting(condition, run.pk, kind, *(f"%<{name}>%" for name in working), endings.GROUP)
            endings.give_up(run, stranded, FAILED, "outage" if able else NOBODY_FOR[kind])
