"""A provider's day: what we asked, what it says it billed, and how far its balance fell."""

from collections import Counter

from django.conf import settings
from django.utils import timezone

from billing import sql
from verify.models import Provider, ProviderDay
from verify.registry.answers import Failure, Fault, Found, NotFound, Reply


def figures(provider: Provider, reply: Reply, sent_at: float, now: float) -> Counter[str]:
    day = Counter(calls=1, billed=reply.billed, free=reply.free, milliseconds=max(0, int(reply.seconds * 1000)))
    for answer in reply.answers:
        if isinstance(answer, Failure):
            day["limited" if answer.fault == Fault.RATE else "failed"] += 1
            day["maybe_billed"] += answer.maybe_billed and not reply.billed
        else:
            day[{Found: "found", NotFound: "not_found"}.get(type(answer), "unsupported")] += 1
    if not reply.itemised:
        day["billed_extra"] = max(0, reply.billed - day["found"])
    if reply.balance is not None:
        day.update(balances=1, fall=fall(provider, reply.balance, reply.billed, sent_at, now))
    return day


def fall(provider: Provider, after: int, billed: int, sent_at: float, now: float) -> int:
    """Replies overtake one another, so the fall is the span from the highest balance to the lowest.

    A balance above one that was seen before the call was sent is a top-up, and a new span begins.
    """
    span, before = provider.balance, after + billed
    if not span or any(before > span[end] and sent_at > span[at] for end, at in (("low", "low_at"), ("high", "at"))):
        provider.balance = {"high": before, "low": after, "low_at": now, "at": now, "old": span.get("low")}
        fallen = billed
    elif sent_at < span["at"] and span["old"] is not None and abs(after - span["old"]) < abs(after - span["low"]):
        return billed  # it was billed before the top-up
    else:
        fallen = max(0, span["low"] - after) + max(0, before - span["high"])
        lower = {"low": after, "low_at": now} if after < span["low"] else {}
        provider.balance = span | lower | {"high": max(span["high"], before)}
    if after < settings.PROVIDER_LOW_BALANCE and not provider.balance.get("warned"):
        provider.balance["warned"] = True
        provider.notice += f"{provider.name} is running low: it reports {after} credits left.\n"
    return fallen


def add(name: str, day: Counter[str]) -> None:
    today, columns = timezone.localdate(), ", ".join(f"{column} = {column} + %s" for column in day)
    query = f"UPDATE verify_providerday SET {columns} WHERE day = %s AND provider = %s"
    if not sql.change(query, *day.values(), today, name):
        ProviderDay.objects.create(provider=name, day=today, **day)
