"""Flags ask staff to look at money that the code cannot put right by itself."""

from django.db.models import F, QuerySet
from django.utils import timezone

from billing.gate import money
from billing.models import Account, Flag, Lot, Purchase


def uncleared() -> QuerySet[Flag]:
    return Flag.objects.filter(cleared_at=None)


def add_spent(lot: Lot, credits: int) -> None:
    """For credits that could not be taken back. Call it inside `money()`."""
    if not uncleared().filter(lot=lot, kind=Flag.Kind.SPENT).update(credits=F("credits") + credits):
        purchase = Purchase.objects.filter(lot=lot).first()
        Flag.objects.create(kind=Flag.Kind.SPENT, account=lot.account, lot=lot, purchase=purchase, credits=credits)


def drop_spent(lot: Lot, credits: int) -> None:
    """For credits that were only on hold, and have now been taken back. Call it inside `money()`."""
    flag = uncleared().filter(lot=lot, kind=Flag.Kind.SPENT)
    flag.filter(credits__lte=credits).delete()
    flag.update(credits=F("credits") - credits)


def clear(flag_ids: list[int], staff: Account, reason: str) -> int:
    """Says how many it cleared. One that was cleared already keeps its first record. No money moves."""
    with money():
        return uncleared().filter(pk__in=flag_ids).update(cleared_at=timezone.now(), cleared_by=staff, reason=reason)
