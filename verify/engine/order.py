"""Where credits are short, they go in the run's order: one supplier's history before the next one's registration.

Calls do not go in that order, since registrations are quicker and may have a provider of their own.
"""

from bisect import bisect_left

from billing import sql
from verify.engine.endings import Waiting
from verify.findings import NO_RECORD
from verify.models import Run


def within_means(run: Run, lookups: list[Waiting], flying: int) -> list[Waiting]:
    """Those that the run could pay for even if everything ahead of them were found."""
    if not run.with_filings:
        return lookups
    means = run.payer.available() + flying
    if run.credit_cap is not None:
        means = min(means, run.credit_cap - run.credits - run.quota_used)
    if means >= 2 * run.pending:
        return lookups
    in_order = sorted(lookups, key=lambda lookup: lookup.priority)
    return in_order[: bisect_left(in_order, means, key=most_ahead_of)]


def most_ahead_of(lookup: Waiting) -> int:
    """A waiting registration counts twice if its history is to follow."""
    [(waiting, to_follow)] = sql.fetch(
        "SELECT COUNT(*), COUNT(h.id) FROM verify_lookup l "
        "LEFT JOIN verify_lookup h ON h.gstin = l.gstin AND h.run_id = l.run_id AND h.why = %s "
        "WHERE l.run_id = %s AND l.state = 'pending' AND l.priority < %s",
        NO_RECORD,
        lookup.run_id,
        lookup.priority,
    )
    return waiting + to_follow
