"""One API request as one run: plan it, wait a bounded time, and close it before replying."""

import time
from datetime import timedelta
from threading import BoundedSemaphore
from typing import Any, NamedTuple

from django.conf import settings
from django.utils import timezone

from billing import ledger, sql
from billing.payers import Credits
from verify.api import results, window
from verify.api.items import Request
from verify.engine import endings, plan, rows, runs
from verify.findings import DEFERRED
from verify.intake.items import Listing
from verify.models import ApiKey, Run
from verify.registry.answers import FILINGS, REGISTRATION

# The other half of the server's threads is always there for pages.
waiters = BoundedSemaphore(settings.SERVER_THREADS // 2)


class Outcome(NamedTuple):
    results: list[dict[str, Any]]
    billed: int
    balance: int
    slots_left: int


def terms_for(requests: list[Request], admitted: int, may_wait: bool) -> plan.Terms:
    """Only the first `admitted` items may cause a call, and none unless the request `may_wait`."""
    terms = plan.Terms(histories_for={request.item.gstin for request in requests[:admitted] if request.filings})
    allowed = {key for request in requests[:admitted] for key in lookups_of(request)}
    now = timezone.now()
    for place, request in enumerate(requests):
        terms.rank.setdefault(request.item.gstin, place)
        for key in lookups_of(request):
            if request.max_age is not None:
                oldest = now - request.max_age
                terms.oldest[key] = max(oldest, terms.oldest.get(key, oldest))
            if key not in allowed:
                terms.pinned[key] = plan.Pin(DEFERRED, "window")
            elif not may_wait:
                terms.pinned[key] = plan.Pin(DEFERRED, "time")
    return terms


def lookups_of(request: Request) -> list[plan.Key]:
    kinds = [REGISTRATION, FILINGS] if request.filings else [REGISTRATION]
    return [(request.item.gstin, kind) for kind in kinds]


def run_batch(key: ApiKey, requests: list[Request]) -> Outcome:
    slots, payer = window.take(key, len(requests)), Credits(ledger.account_of(key.user).pk)
    if not requests:
        return Outcome([], 0, payer.unspent(), slots.remaining)
    may_wait = waiters.acquire(blocking=False)
    try:
        deadline = timezone.now() + timedelta(seconds=settings.API_WAIT)
        run = Run(user=key.user, origin=Run.Origin.API, title=f"API: {key.name}", deadline=deadline)
        run.with_filings = any(request.filings for request in requests)
        listing = Listing([request.item for request in requests])
        run = plan.submit(run, listing, terms_for(requests, slots.taken, may_wait))
        if run.pending:
            wait_for(run)
    finally:
        if may_wait:
            waiters.release()
    balance = payer.unspent()
    replies, used = results.in_order(requests, list(rows.every(run)), slots, broke=not balance)
    slots.give_back(slots.taken - used)
    if not used:
        Run.objects.filter(pk=run.pk).update(free=0)  # nothing was answered, so the chart must not count it
        runs.delete(run)
    return Outcome(replies, run.credits, balance, slots.remaining)


def wait_for(run: Run) -> None:
    started = time.monotonic()
    while (waited := time.monotonic() - started) < settings.API_WAIT:
        time.sleep(min(0.1, 0.005 + waited / 30))
        if not sql.fetch("SELECT 1 FROM verify_run WHERE id = %s AND state = 'running'", run.pk):
            break
    with endings.changing(run):
        runs.close(run, "time")
