"""Keeps a provider just under its rate limit, across all processes.

A log of the last minute's calls holds the limit itself. Within it, calls are spread evenly, which
also suits a provider that counts by the second, and leaves room for whoever comes next.
"""

import math

from django.conf import settings

from verify.models import Provider
from verify.registry.adapter import Adapter

UNLIMITED = 10**9
CATCH_UP = 0.25  # how far a late dispatcher may make up for lost time, in seconds
SMALL_RUN = 200
QUIET_AFTER_429 = 600


def window() -> float:
    """A little over a minute, since a call arrives some time after it is counted here."""
    return settings.RATE_WINDOW * 1.01


def rate_of(provider: Provider, adapter: Adapter) -> int:
    return min(filter(None, (adapter.config.rate, provider.announced_rate)), default=0)


def room(provider: Provider, adapter: Adapter, kind: str, now: float, small_run: int = 0) -> int:
    """How many lookups may start now. All that a `small_run` has left may start at once, if they fit."""
    rate = rate_of(provider, adapter)
    if not rate:
        return UNLIMITED
    cost = min(adapter.calls_for[kind], rate)
    fits = max(0, rate - sum(calls for at, calls in provider.sent if at > now - window())) // cost
    if adapter.batches or (0 < small_run <= fits and now > provider.limited_at + QUIET_AFTER_429):
        return fits
    due = (now - max(provider.next_at, now - CATCH_UP)) * rate / window()
    return min(fits, max(0, math.floor(due / cost) + 1))


def record(provider: Provider, adapter: Adapter, kind: str, now: float, lookups: int) -> None:
    rate, cost = rate_of(provider, adapter), adapter.calls_for[kind]
    if not rate and not adapter.batches:  # a batch provider's limit is announced after the first call
        return
    step = settings.RATE_WINDOW / 240
    at, calls = math.ceil(now / step) * step, lookups * cost
    sent = [entry for entry in provider.sent if entry[0] > now - window()]
    if sent and sent[-1][0] >= at:
        at, calls = sent[-1][0], calls + sent.pop()[1]
    provider.sent = [*sent, [at, calls]]
    if rate:
        gap = cost * window() / rate
        provider.next_at = min(max(provider.next_at, now - CATCH_UP) + lookups * gap, now + gap)
