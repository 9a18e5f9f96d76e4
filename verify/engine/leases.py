"""Holds die with their dispatcher: each renews a lease, and clears up after those that have not."""

import time
from collections import Counter
from collections.abc import Collection

from django.conf import settings
from django.db.models import QuerySet

from billing import holds
from verify.engine import books
from verify.models import Flight, Lease


def live() -> QuerySet[Lease]:
    return Lease.objects.filter(until__gt=time.time())


def renew(lease: Lease, flight_ids: Collection[int], now: float) -> None:
    """Inside `money()`. `flight_ids` are those the dispatcher knows: a commit can succeed and yet raise."""
    lease.until = now + settings.LEASE_SECONDS
    lease.save()
    names = set(Lease.objects.filter(until__gt=now).values_list("name", flat=True))
    lost = [
        (pk, provider, hold_id)
        for pk, name, provider, hold_id in Flight.objects.values_list("pk", "dispatcher", "provider", "hold_id")
        if name not in names or (name == lease.name and pk not in flight_ids)
    ]
    if lost:
        Flight.objects.filter(pk__in=[pk for pk, _, _ in lost]).delete()
        holds.release([hold_id for _, _, hold_id in lost if hold_id])
        for provider, count in Counter(provider for _, provider, _ in lost).items():
            books.add(provider, Counter(maybe_billed=count))
    Lease.objects.filter(until__lte=now).delete()
