"""About how long the waiting lookups will take, and why they are waiting if they are held up."""

import time
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from verify.engine import leases
from verify.engine.pace import SMALL_RUN
from verify.findings import PENDING
from verify.models import Flight, Provider, Run
from verify.registry import ADAPTERS
from verify.registry.answers import REGISTRATION

TYPICAL_CALL = 0.5
STALLED_AFTER = 5  # seconds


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


def hold_up(run: Run) -> str:
    """Why the run is waiting, if it is. Providers are the operator's business, so users get the cause and no name."""
    now = time.time()
    names = [config.name for config in settings.PROVIDERS]
    troubled = list(Provider.objects.filter(name__in=names).exclude(fault=""))
    stopped = [provider for provider in troubled if provider.rests or provider.paused_until > now]
    if stopped and len(stopped) == len(names):
        return fault_of(stopped[0])
    # Whatever the cause, no estimate holds for a run that has stopped moving.
    if now - max(run.advanced_at, run.started_at.timestamp()) < STALLED_AFTER:
        return ""
    if not leases.live().exists():
        return "The server's lookups are not running at the moment."
    if troubled:
        return fault_of(troubled[0])
    if run.lookups.filter(state=PENDING, gstin__in=Flight.objects.values("gstin")).exists():
        return "The registry provider is slow to answer."
    return "These lookups are queued for the registry provider."


def fault_of(provider: Provider) -> str:
    return f"The registry provider {provider.fault.partition(' (')[0]}."
