"""Lots and their ledger. Each change to a lot is a conditional update and an entry, in one transaction."""

from collections import defaultdict
from datetime import timedelta
from typing import NamedTuple

from django.contrib.auth.base_user import AbstractBaseUser
from django.db.models import F, QuerySet, Sum
from django.utils import timezone

from billing import sql
from billing.gate import money
from billing.models import Account, Entry, Hold, Line, Lot

MAX_GRANT = 100_000_000


def account_of(user: AbstractBaseUser) -> Account:
    return Account.objects.get_or_create(user_id=user.pk)[0]


class Posting(NamedTuple):
    account_id: int
    lot_id: int
    kind: str
    amount: int
    reference: str
    label: str
    hold_id: int | None = None
    actor: str = ""
    reason: str = ""


def post(postings: list[Posting]) -> None:
    """Appends entries, and carries them to their statement lines."""
    now = timezone.now()
    columns = ", ".join([*Posting._fields, "created_at"])
    ids = sql.insert("billing_entry", columns, [(*posting, now) for posting in postings])
    by_line = defaultdict(list)
    for entry_id, posting in zip(ids, postings, strict=True):
        by_line[posting.account_id, posting.reference].append((entry_id, posting))
    for (account_id, reference), added in by_line.items():
        (last_entry, last), amount = added[-1], sum(posting.amount for _, posting in added)
        if not sql.change(
            "UPDATE billing_line SET amount = amount + %s, last_entry = %s, updated_at = %s "
            "WHERE reference = %s AND account_id = %s",
            *(amount, last_entry, now, reference, account_id),
        ):
            line = {"account_id": account_id, "reference": reference, "kind": last.kind, "label": last.label}
            Line.objects.create(amount=amount, last_entry=last_entry, updated_at=now, **line)


def post_for(lot: Lot, kind: str, amount: int, label: str, actor: str = "", reason: str = "") -> None:
    post([Posting(lot.account_id, lot.pk, str(kind), amount, f"{kind}:{lot.pk}", label, None, actor, reason)])


def grant(
    account: Account,
    credits: int,
    kind: str = Lot.Kind.STAFF,
    *,
    valid_days: int | None = None,
    key: str | None = None,
    label: str = "",
    actor: str = "",
    reason: str = "",
) -> Lot | None:
    """A new lot, or None if one with this `key` was granted before."""
    expires_at = timezone.now() + timedelta(valid_days) if valid_days else None
    with money():
        if key and Lot.objects.filter(key=key).exists():
            return None
        lot = Lot.objects.create(
            account=account, kind=kind, credits=credits, remaining=credits, key=key, expires_at=expires_at
        )
        post_for(lot, Entry.Kind.GRANT, credits, label or lot.get_kind_display(), actor, reason)
        return lot


def draw(lot_id: int, count: int) -> bool:
    """The guard against overselling: the row count decides, never a balance read earlier."""
    guarded = "UPDATE billing_lot SET remaining = remaining - %s WHERE id = %s AND remaining >= %s"
    return bool(sql.change(guarded, count, lot_id, count))


def write_off(lot: Lot, wanted: int, kind: str, label: str, actor: str = "", reason: str = "") -> int:
    count = min(wanted, lot.remaining)
    if count <= 0 or not draw(lot.pk, count):
        return 0
    lot.remaining -= count
    post_for(lot, kind, -count, label, actor, reason)
    return count


def take_back(
    lot_id: int, credits: int, *, actor: str, reason: str, even_if_spent: bool = False, once: str = ""
) -> int:
    """Takes what the lot still has, and says how much. Credits on hold follow if they are released.

    With `even_if_spent`, spent credits stay on the lot as `owed`, for staff to see. The same `once`
    takes nothing a second time.
    """
    with money():
        lot = Lot.objects.get(pk=lot_id)
        if once and not Lot.objects.filter(pk=lot_id).exclude(taken_back_by=once).update(taken_back_by=once):
            return 0
        taken = write_off(lot, credits, Entry.Kind.TAKE_BACK, "Credits taken back", actor, reason)
        states = [Hold.State.OPEN, Hold.State.SPENT] if even_if_spent else [Hold.State.OPEN]
        owed = min(lot.owed + credits - taken, lot.holds.filter(state__in=states).count())
        Lot.objects.filter(pk=lot.pk, owed__lt=owed).update(owed=owed)
        return taken


def put_back(lot_id: int, count: int) -> None:
    """Returns released credits to their own lot, and writes them off if it can no longer keep them."""
    Lot.objects.filter(pk=lot_id).update(remaining=F("remaining") + count)
    lot = Lot.objects.get(pk=lot_id)
    if taken := write_off(lot, lot.owed, Entry.Kind.TAKE_BACK, "Credits taken back", reason="Was on hold"):
        Lot.objects.filter(pk=lot_id, owed__gte=taken).update(owed=F("owed") - taken)
    write_off_if_expired(lot)


def write_off_if_expired(lot: Lot) -> None:
    if lot.expired:
        write_off(lot, lot.remaining, Entry.Kind.EXPIRY, f"Expired: {lot.get_kind_display().lower()}")


def expire_lots() -> None:
    due = Lot.objects.filter(remaining__gt=0, expires_at__lte=timezone.now())
    for lot_id in list(due.values_list("pk", flat=True)):
        with money():
            write_off_if_expired(Lot.objects.get(pk=lot_id))


def total(rows: QuerySet, field: str) -> int:
    return rows.aggregate(total=Sum(field))["total"] or 0
