"""About how long the waiting lookups will take, and why they are waiting if no provider can be used."""

import time
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from verify.engine.pace import SMALL_RUN
from verify.models import Provider, Run
from verify.registry import ADAPTERS
from verify.registry.answers import REGISTRATION

TYPICAL_CALL = 0.5


def seconds_for(lookups: int, kind: str = REGISTRATION) -> float:
    per_second = burst = 0.0
    for config in settings.PROVIDERS:
        if cost := ADAPTERS[config.name].calls_for.get(kind):
            unhindered = config.concurrency * ADAPTERS[config.name].chunk / TYPICAL_CALL
            per_second += min(unhindered, config.rate / 60 or unhindered) / cost
            burst += config.rate / cost
    if not lookups or not per_second:
        return 0
    return TYPICAL_CALL if lookups <= min(burst, SMALL_RUN) else 1 + lookups / per_second


def seconds_left(run: Run) -> float:
    done, elapsed = run.asked - run.pending, timezone.now() - run.started_at
    if done >= 10 and elapsed > timedelta(seconds=2):
        return run.pending * elapsed.total_seconds() / done
    return seconds_for(run.pending)


def hold_up() -> str:
    """Providers are the operator's business, so users are told the cause and not the name."""
    names, now = [config.name for config in settings.PROVIDERS], time.time()
    troubled = Provider.objects.filter(name__in=names).exclude(fault="").values_list("fault", "rests", "paused_until")
    faults = [fault for fault, rests, paused_until in troubled if rests or paused_until > now]
    return f"The registry provider {faults[0].partition(' (')[0]}." if faults and len(faults) == len(names) else ""
