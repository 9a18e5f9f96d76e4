"""Keeps the statement's lines in step with the ledger. Call these inside `money()`.

A grant, an expiry or a take-back is a line by itself. A run's charges gather on an open line, one for
each run that is going. An account's open lines close together, and for good, when:

- an entry that is not a charge lands,
- one of their runs ends, or
- a charge lands on a later day.

So only the newest lines can change. And since the balance falls one credit at a time while they are
open, the balance beside each of them is one that the account really had.
"""

from collections.abc import Sequence
from datetime import datetime

from django.utils import timezone

from billing import sql
from billing.models import Entry, Line

ADD_CHARGES = (
    "UPDATE billing_line SET amount = amount - %s, last_entry = %s, updated_at = %s "
    "WHERE account_id = %s AND reference = %s AND day = %s AND open"
)


def add_charges(account_id: int, reference: str, label: str, entry_ids: Sequence[int], now: datetime) -> None:
    today = timezone.localdate(now)
    if sql.change(ADD_CHARGES, len(entry_ids), entry_ids[-1], now, account_id, reference, today):
        return
    if Line.objects.filter(account_id=account_id, open=True).exclude(day=today).exists():
        close(account_id)
    Line.objects.create(
        account_id=account_id,
        reference=reference,
        kind=Entry.Kind.CHARGE,
        label=label,
        amount=-len(entry_ids),
        first_entry=entry_ids[0],
        last_entry=entry_ids[-1],
        day=today,
        updated_at=now,
        open=True,
    )


def add_alone(entry: Entry) -> None:
    close(entry.account_id)
    Line.objects.create(
        account_id=entry.account_id,
        reference=entry.reference,
        kind=entry.kind,
        label=entry.label,
        amount=entry.amount,
        first_entry=entry.pk,
        last_entry=entry.pk,
        day=timezone.localdate(entry.created_at),
        updated_at=entry.created_at,
    )


def close_for(account_id: int, reference: str) -> None:
    """Call it when a run ends. Other runs' lines close too, or their next charge would move this one's balance."""
    if Line.objects.filter(account_id=account_id, reference=reference, open=True).exists():
        close(account_id)


def close(account_id: int) -> None:
    Line.objects.filter(account_id=account_id, open=True).update(open=False)
