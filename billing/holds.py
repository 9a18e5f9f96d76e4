"""Ending holds. Call these inside `money()`; a hold that has already ended is left as it is."""

from collections import Counter as Tally
from collections.abc import Collection
from typing import NamedTuple

from billing import counters, ledger, sql
from billing.models import Counter, Hold
from billing.payers import SITE


class Ended(NamedTuple):
    id: int
    reference: str
    lot_id: int | None
    account_id: int | None
    counter_id: int | None


def end(hold_ids: Collection[int], state: str) -> list[Ended]:
    if not hold_ids:
        return []
    ended = sql.fetch(
        "UPDATE billing_hold SET state = %s WHERE id IN (%s) AND state = 'open' RETURNING id, reference, "
        "lot_id, (SELECT account_id FROM billing_lot WHERE billing_lot.id = lot_id), counter_id",
        str(state),
        list(hold_ids),
    )
    return [Ended(*hold) for hold in ended]


def spend(labels: dict[int, str]) -> list[Ended]:
    """Charges each hold, under the label that the statement will show. Returns those it charged."""
    spent = end(labels.keys(), Hold.State.SPENT)
    ledger.post(
        [
            ledger.Charge(hold.account_id, hold.lot_id, hold.id, hold.reference, labels[hold.id])
            for hold in spent
            if hold.lot_id and hold.account_id
        ]
    )
    return spent


def release(hold_ids: Collection[int]) -> None:
    released = end(hold_ids, Hold.State.RELEASED)
    for lot_id, count in Tally(hold.lot_id for hold in released if hold.lot_id).items():
        ledger.put_back(lot_id, count)
    for counter_id, count in Tally(hold.counter_id for hold in released if hold.counter_id).items():
        own = Counter.objects.get(pk=counter_id)
        counters.give_back(own, count)
        counters.give_back(Counter.objects.get(scope=SITE, day=own.day), count)
