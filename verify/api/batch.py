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
from verify.engine import endings, plan, rows, runs
from verify.findings import DEFERRED
from verify.intake.items import Item, Listing
from verify.intake.numbers import read_numbers
from verify.models import ApiKey, Run
from verify.registry.answers import REGISTRATION
from verify.text import one_line

# The other half of the server's threads is always there for pages.
waiters = BoundedSemaphore(settings.SERVER_THREADS // 2)


class Outcome(NamedTuple):
    results: list[dict[str, Any]]
    billed: int
    balance: int
    slots_left: int


def read_items(requests: list[Any]) -> tuple[list[Item], plan.Terms]:
    items, terms = [], plan.Terms()
    for request in requests:
        text = request.get("gstin") if isinstance(request, dict) else None
        if not isinstance(text, str):
            items.append(Item("", fault='An item must be an object with a "gstin" text.'))
            continue
        (item, *more), days = read_numbers(text[:300]), request.get("max_age_days")
        if days is not None and not (type(days) in (int, float) and days >= 0):
            item = Item(item.input, fault="max_age_days must be a number, 0 or more.")
        elif more or not (item.gstin or item.fault):
            item = Item(one_line(text, 300), fault="An item must hold exactly one GSTIN.")
        elif item.gstin and days is not None:
            oldest = timezone.now() - timedelta(min(days, 30))
            terms.oldest[item.gstin, REGISTRATION] = max(oldest, terms.oldest.get((item.gstin, REGISTRATION), oldest))
        items.append(item)
    return items, terms


def run_batch(key: ApiKey, items: list[Item], terms: plan.Terms) -> Outcome:
    slots, payer = window.take(key, len(items)), Credits(ledger.account_of(key.user).pk)
    if not items:
        return Outcome([], 0, payer.unspent(), slots.remaining)
    may_wait = waiters.acquire(blocking=False)
    try:
        admitted = {item.gstin for item in items[: slots.taken]}
        for item in items:
            if item.gstin not in admitted or not may_wait:
                why = "time" if item.gstin in admitted else "window"
                terms.pinned[item.gstin, REGISTRATION] = plan.Pin(DEFERRED, why)
        deadline = timezone.now() + timedelta(seconds=settings.API_WAIT)
        run = Run(user=key.user, origin=Run.Origin.API, title=f"API: {key.name}", deadline=deadline)
        run = plan.submit(run, Listing(items), terms)
        if run.pending:
            wait_for(run)
    finally:
        if may_wait:
            waiters.release()
    balance = payer.unspent()
    replies, used = results.in_order(list(rows.every(run)), slots, broke=not balance)
    slots.give_back(slots.taken - used)
    if not used:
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
