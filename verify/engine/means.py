"""Where credits are short, they go in the run's order: one supplier's history before the next one's registration.

Calls do not go in that order, since registrations are quicker and may have a provider of their own. So a run with
filing has a cut-off: the last place in its queue that it could pay for if everything ahead were found.
"""

from typing import NamedTuple

from billing import sql
from verify.findings import DEFERRED, NO_RECORD, PENDING
from verify.models import Run
from verify.registry.answers import FILINGS, REGISTRATION

NO_CUT_OFF = 2**31 - 1
ALL_ROWS = 2**31 - 1
ROWS_A_SECOND = 1000  # how much of a queue may be read, on average, to keep its cut-off up to date


class CutOff(NamedTuple):
    priority: int
    found_at: float


def cut_off(run: Run, flying: int, known: dict[int, CutOff], now: float) -> int:
    """A charge does not move it, and a refund only moves it on. So one in `known` serves for a while."""
    if not run.with_filings:
        return NO_CUT_OFF
    means = run.payer.available() + flying
    if run.credit_cap is not None:
        means = min(means, run.credit_cap - run.credits - run.quota_used)
    # With nothing left, the attempt to reserve must go ahead: it is what stops the run.
    if means <= 0 or means >= run.most_for_each * run.pending:
        return NO_CUT_OFF
    if run.pk not in known or abs(now - known[run.pk].found_at) > (means - 1) / ROWS_A_SECOND:
        known[run.pk] = CutOff(last_affordable(run, means), now)
    return known[run.pk].priority


def last_affordable(run: Run, means: int) -> int:
    registrations = queue(run, PENDING, REGISTRATION, NO_CUT_OFF, means)
    histories = queue(run, PENDING, FILINGS, NO_CUT_OFF, means)
    places = [*registrations.values(), *histories.values()]
    if registrations:  # each one's history waits just behind it
        waiting = queue(run, DEFERRED, FILINGS, max(registrations.values()) + 1, count=ALL_ROWS)
        places += [priority for gstin, priority in waiting.items() if gstin in registrations]
    return sorted(places)[means - 1] if len(places) >= means else NO_CUT_OFF


def queue(run: Run, state: str, kind: str, up_to: int, count: int) -> dict[str, int]:
    """The first `count` numbers that may yet cost a credit, each with its place."""
    return dict(
        sql.fetch(
            "SELECT gstin, priority FROM verify_lookup WHERE run_id = %s AND state = %s AND kind = %s "
            "AND priority <= %s AND why IN (%s) ORDER BY priority LIMIT %s",
            *(run.pk, state, kind, up_to, ["", NO_RECORD], count),
        )
    )
