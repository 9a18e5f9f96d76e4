"""A provider that fails is rested, then probed with one call at a time until it answers again."""

import random

from django.conf import settings

from verify.models import Provider
from verify.registry.adapter import Adapter
from verify.registry.answers import Answer, Failure, Fault

FAILURES_BEFORE_REST = 5
NOTICE_EVERY = 3600


def backoff(count: int) -> float:
    """Doubles from a sixtieth of the rate window to the whole of it, with jitter."""
    return min(2 ** min(count, 6), 60) * settings.RATE_WINDOW / 60 * random.uniform(0.5, 1)


def free_calls(provider: Provider, adapter: Adapter, flying: int, now: float) -> int:
    if now < provider.paused_until:
        return 0
    feeling_its_way = provider.rests or (adapter.batches and not provider.announced_rate)
    return max(0, (1 if feeling_its_way else adapter.config.concurrency) - flying)


def given_up(provider: Provider, now: float) -> bool:
    """Only while a recent failure has it paused. Once it may be called again, it gets that call first."""
    return now < provider.paused_until and 0 < provider.trouble_since <= now - settings.PROVIDER_PATIENCE


def observe(provider: Provider, answers: list[Answer], first_try: bool, now: float) -> None:
    failures = [answer for answer in answers if isinstance(answer, Failure)]
    answered = len(failures) < len(answers)
    if answered:
        provider.trouble_since = provider.failures = 0
    if answered and now >= provider.paused_until:  # a call that was out before the rest began is no probe
        provider.fault, provider.rests = "", 0
    refusals = [failure for failure in failures if failure.fault in (Fault.KEY, Fault.CREDIT)]
    limits = [failure for failure in failures if failure.fault == Fault.RATE]
    if answered and not refusals and not limits:
        return
    failure = (refusals or limits or failures)[0]
    provider.fault = f"{failure.fault.value} ({failure.detail})"[:100]
    provider.trouble_since = provider.trouble_since or now
    if limits:
        slow_down(provider, max(limit.retry_after or 0 for limit in limits), now)
    elif first_try:  # one bad number, retried, says nothing about the provider
        provider.failures += 1
    if refusals or (not limits and (provider.rests or provider.failures >= FAILURES_BEFORE_REST)):
        rest(provider, now)


def slow_down(provider: Provider, retry_after: float, now: float) -> None:
    # Calls that were out together meet the same limit, and count once.
    provider.failures += now >= provider.paused_until
    wait = retry_after + backoff(0) / 2 if retry_after else backoff(provider.failures)
    provider.limited_at, provider.paused_until = now, max(provider.paused_until, now + wait)


def rest(provider: Provider, now: float) -> None:
    if provider.rests and now < provider.paused_until:
        return
    provider.rests += 1
    wait = min(backoff(provider.rests), settings.PROVIDER_PATIENCE / 2)  # no run gives up without a probe
    provider.paused_until = max(provider.paused_until, now + wait)
    if now > provider.noticed_at + NOTICE_EVERY:
        provider.noticed_at = now
        provider.notice += f"{provider.name} {provider.fault}. It is being rested, and will be probed.\n"
