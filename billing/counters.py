"""Daily allowances. A day is India's, and a counter moves only by conditional update."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from billing.gate import money
from billing.models import Counter


def left(scope: str, limit: int) -> int:
    counter = Counter.objects.filter(scope=scope, day=timezone.localdate()).first()
    return counter.limit - counter.used if counter else limit


def today(scope: str, limit: int) -> Counter:
    return Counter.objects.get_or_create(scope=scope, day=timezone.localdate(), defaults={"limit": limit})[0]


def take(counter: Counter, wanted: int) -> int:
    """Takes as much of `wanted` as is left, and says how much that was."""
    count = min(wanted, counter.limit - counter.used)
    fits = Counter.objects.filter(pk=counter.pk, used__lte=F("limit") - count)
    return count if count > 0 and fits.update(used=F("used") + count) else 0


def use(scope: str, limit: int, wanted: int = 1) -> int:
    with money():
        return take(today(scope, limit), wanted)


def give_back(counter: Counter, count: int) -> None:
    Counter.objects.filter(pk=counter.pk, used__gte=count).update(used=F("used") - count)


def purge(days: int) -> None:
    """Old counters name IP addresses, and so do the holds that go with them."""
    with money():
        Counter.objects.filter(day__lt=timezone.localdate() - timedelta(days)).delete()
