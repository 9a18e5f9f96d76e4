"""An account's statement lines, newest first, each with the balance after it."""

from billing.audit import count_of, sum_of
from billing.models import Account, Hold, Line, Lot
from billing.payers import Credits

PAGE = 25


def page(account: Account, before: int | None = None, size: int = PAGE) -> list[tuple[Line, int]]:
    """Counts back from what the lots hold now, so that a long history costs nothing."""
    lines = account.lines.order_by("-last_entry")
    newer = Line.objects.filter(account=account, last_entry__gte=before or 2**62)
    held = Hold.objects.filter(state=Hold.State.OPEN, payer=Credits(account.pk).key)
    # One query, so that a charge landing meanwhile is in all of it or in none.
    top = sum_of(Lot.objects.filter(account=account), "remaining") + count_of(held) - sum_of(newer, "amount")
    shown = list((lines.filter(last_entry__lt=before) if before else lines).annotate(top=top)[:size])
    balance = shown[0].top if shown else 0
    with_balances: list[tuple[Line, int]] = []
    for line in shown:
        with_balances.append((line, balance))
        balance -= line.amount
    return with_balances
