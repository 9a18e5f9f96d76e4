"""Lots and their ledger. Each change to a lot is a conditional update and an entry, in one transaction."""

from collections import defaultdict
from datetime import timedelta
from typing import NamedTuple

from django.contrib.auth.base_user import AbstractBaseUser
from django.db.models import F, QuerySet, Sum
from django.utils import timezone

from billing import flags, lines, sql
from billing.gate import money
from billing.models import Account, Entry, Hold, Lot, TakeBackForm

MAX_GRANT = 100_000_000
Actor = Account | str  # a member of staff, or a name such as "Razorpay"


def account_of(user: AbstractBaseUser) -> Account:
    return Account.objects.get_or_create(user_id=user.pk)[0]


class Charge(NamedTuple):
    account_id: int
    lot_id: int
    hold_id: int
    reference: str
    label: str


def post(charges: list[Charge]) -> None:
    """Appends an entry for each charge, and carries them to their statement lines."""
    now = timezone.now()
    columns = ", ".join([*Charge._fields, "kind", "amount", "actor", "reason", "created_at"])
    entry_ids = sql.insert("billing_entry", columns, [(*charge, "charge", -1, "", "", now) for charge in charges])
    by_run = defaultdict(list)
    labels = {}
    for entry_id, charge in zip(entry_ids, charges, strict=True):
        by_run[charge.account_id, charge.reference].append(entry_id)
        labels[charge.reference] = charge.label
    for (account_id, reference), of_run in by_run.items():
        lines.add_charges(account_id, reference, labels[reference], of_run, now)


def post_for(lot: Lot, kind: str, amount: int, label: str, actor: Actor = "", reason: str = "") -> None:
    """Appends a grant, an expiry or a take-back."""
    entry = Entry(
        account_id=lot.account_id,
        lot=lot,
        kind=kind,
        amount=amount,
        reference=f"{kind}:{lot.pk}",
        label=label,
        reason=reason,
    )
    if isinstance(actor, Account):
        entry.staff = actor
    else:
        entry.actor = actor
    Entry.objects.bulk_create([entry])  # an entry refuses `save`, which could also change one
    lines.add_alone(entry)


def grant(
    account: Account,
    credits: int,
    kind: str = Lot.Kind.STAFF,
    *,
    valid_days: int | None = None,
    key: str | None = None,
    label: str = "",
    actor: Actor = "",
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


def write_off(lot: Lot, wanted: int, kind: str, label: str, actor: Actor = "", reason: str = "") -> int:
    count = min(wanted, lot.remaining)
    if count <= 0 or not draw(lot.pk, count):
        return 0
    lot.remaining -= count
    post_for(lot, kind, -count, label, actor, reason)
    return count


def take_back(
    lot_id: int, credits: int, *, actor: Actor = "", reason: str, even_if_spent: bool = False, once: str = ""
) -> int:
    """Takes what the lot still has, and says how much. Credits on hold follow if they are released.

    With `even_if_spent`, spent credits stay on the lot as `owed`, and are flagged. The same `once`
    takes nothing a second time.
    """
    with money():
        lot = Lot.objects.get(pk=lot_id)
        if once:
            _, is_new = TakeBackForm.objects.get_or_create(lot=lot, key=once)
            if not is_new:
                return 0
        taken = write_off(lot, credits, Entry.Kind.TAKE_BACK, "Credits taken back", actor, reason)
        states = [Hold.State.OPEN, Hold.State.SPENT] if even_if_spent else [Hold.State.OPEN]
        owed = min(lot.owed + credits - taken, lot.holds.filter(state__in=states).count())
        if Lot.objects.filter(pk=lot.pk, owed__lt=owed).update(owed=owed):
            flags.add_spent(lot, owed - lot.owed)
        return taken


def put_back(lot_id: int, count: int) -> None:
    """Returns released credits to their own lot, and writes them off if it can no longer keep them."""
    Lot.objects.filter(pk=lot_id).update(remaining=F("remaining") + count)
    lot = Lot.objects.get(pk=lot_id)
    if taken := write_off(lot, lot.owed, Entry.Kind.TAKE_BACK, "Credits taken back", reason="Was on hold"):
        Lot.objects.filter(pk=lot_id, owed__gte=taken).update(owed=F("owed") - taken)
        flags.drop_spent(lot, taken)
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
