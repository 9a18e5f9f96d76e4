"""Records what came back: snapshot, lookup, end of hold and ledger entry, all inside one `money()`."""

from collections import Counter, defaultdict

from django.conf import settings

from billing import counters, holds, sql
from verify.engine import books, endings, health, snapshots
from verify.engine.calls import Claim, Landed, Source
from verify.engine.claim import misses_scope
from verify.engine.endings import Ending, Waiting
from verify.findings import CHARGED, FAILED, NOT_FOUND
from verify.models import Run
from verify.registry.answers import Answer, Failure, Fault, Found, NotFound

MAX_ROUNDS = 100


def settle(landed: list[Landed], sources: dict[str, Source], runs: dict[int, Run], now: float) -> None:
    answers = [
        (claim, call.provider, answer)
        for call, reply in landed
        for claim, answer in zip(call.claims, reply.answers, strict=True)
    ]
    # A flight that is gone, or has lost its hold, was ended by someone else: its answer charges nothing.
    flight_ids = [claim.flight_id for claim, _, _ in answers]
    held = dict(sql.fetch("DELETE FROM verify_flight WHERE id IN (%s) RETURNING id, hold_id", flight_ids))
    pending = endings.waiting("gstin IN (%s)", {claim.lookup.gstin for claim, _, _ in answers})
    waiting = {lookup.id: lookup for lookup in pending if lookup.run_id in runs}

    days: dict[str, Counter[str]] = defaultdict(Counter)
    for call, reply in landed:
        provider = sources[call.provider].provider
        provider.announced_rate = reply.rate or provider.announced_rate
        health.observe(provider, reply.answers, any(not claim.lookup.attempts for claim in call.claims), now)
        days[call.provider].update(books.figures(provider, reply, call.sent_at, now))

    records = [(claim, name, answer) for claim, name, answer in answers if isinstance(answer, Found | NotFound)]
    fresh = [snapshots.Fresh(claim.ask.gstin, claim.ask.kind, name, answer) for claim, name, answer in records]
    stored = dict(zip((claim.flight_id for claim, _, _ in records), snapshots.store(fresh), strict=True))
    ended: list[Ending] = []
    for claim, name, answer in answers:
        hold_id, hit = held.get(claim.flight_id), stored.get(claim.flight_id)
        if not hold_id or claim.lookup.id not in waiting:
            continue
        if hit and hit.found:
            ended.append(Ending(waiting.pop(claim.lookup.id), CHARGED, "", hit.id, hold_id))
            days[name]["charged"] += 1
        elif hit:
            ended.append(Ending(waiting.pop(claim.lookup.id), NOT_FOUND, "", hit.id))
            count_miss(runs[claim.lookup.run_id])
        elif why := try_again(claim, name, answer, sources, now):
            ended.append(Ending(waiting.pop(claim.lookup.id), FAILED, why))
    hits = {(claim.ask.gstin, claim.ask.kind): stored[claim.flight_id] for claim, _, _ in records}
    ended += filter(None, (endings.from_cache(one, hits.get((one.gstin, one.kind))) for one in waiting.values()))

    end_holds(ended, set(filter(None, held.values())), runs)
    by_run = defaultdict(list)
    for ending in ended:
        by_run[ending.lookup.run_id].append(ending)
    for run_id, of_run in by_run.items():
        endings.end(runs[run_id], of_run)
    for name, day in days.items():
        books.add(name, day)


def end_holds(ended: list[Ending], hold_ids: set[int], runs: dict[int, Run]) -> None:
    labels = {ending.hold_id: runs[ending.lookup.run_id].ledger_label for ending in ended if ending.hold_id}
    if len(holds.spend(labels)) != len(labels):
        raise RuntimeError("A flight outlived its hold.")
    holds.release(hold_ids - labels.keys())


def count_miss(run: Run) -> None:
    if run.on_trial:
        counters.use(misses_scope(run), settings.DAILY_MISSES)


def others_for(lookup: Waiting, name: str, sources: dict[str, Source]) -> list[Source]:
    return [
        source
        for other, source in sources.items()
        if other != name and lookup.kind in source.adapter.calls_for and f"<{other}>" not in lookup.refused_by
    ]


def try_again(claim: Claim, name: str, answer: Answer, sources: dict[str, Source], now: float) -> str:
    """Leaves the lookup in its place in the queue, or says why it has failed for good."""
    lookup, others = claim.lookup, others_for(claim.lookup, name, sources)
    if not isinstance(answer, Failure):
        sql.change("UPDATE verify_lookup SET refused_by = refused_by || %s WHERE id = %s", f"<{name}>", lookup.id)
        return "" if others else "unsupported"
    if answer.rounds:
        sql.change("UPDATE verify_lookup SET turned_away = turned_away + %s WHERE id = %s", answer.rounds, lookup.id)
        return "outage" if lookup.turned_away + answer.rounds >= MAX_ROUNDS else ""
    if answer.fault in (Fault.RATE, Fault.CREDIT):  # never the number's doing, so it costs the row no attempt
        return ""
    if lookup.attempts + 1 >= sources[name].adapter.attempts + len(others):
        return "bad_reply" if answer.fault == Fault.BAD else "outage"
    sql.change(
        "UPDATE verify_lookup SET attempts = attempts + 1, retry_at = %s, failed_by = %s WHERE id = %s",
        now + health.backoff(lookup.attempts),
        name if any(not other.provider.rests for other in others) else "",
        lookup.id,
    )
    return ""
