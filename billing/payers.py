"""Where holds come from: an account's lots, or an IP address's daily quota."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from django.conf import settings
from django.utils import timezone

from billing import counters, ledger, sql
from billing.gate import money
from billing.models import Hold, Lot

SITE = "quota:site"


class Payer(ABC):
    @property
    @abstractmethod
    def key(self) -> str: ...

    @abstractmethod
    def available(self) -> int:
        """What could be reserved now. It may already be out of date: only `reserve` is binding."""

    @abstractmethod
    def reserve(self, wanted: int, reference: str) -> list[int]:
        """Opens up to `wanted` holds and returns their ids. Call it inside `money()`."""

    @abstractmethod
    def on_trial(self) -> bool:
        """True if nobody has paid for, or vouched for, this payer's lookups."""

    def on_hold(self) -> int:
        return Hold.objects.filter(state=Hold.State.OPEN, payer=self.key).count()

    def open_holds(
        self, count: int, reference: str, lot_id: int | None = None, counter_id: int | None = None
    ) -> list[int]:
        hold = (self.key, reference, lot_id, counter_id, "open", timezone.now())
        return sql.insert("billing_hold", "payer, reference, lot_id, counter_id, state, created_at", [hold] * count)


@dataclass(frozen=True)
class Credits(Payer):
    account_id: int

    @property
    def key(self) -> str:
        return f"account:{self.account_id}"

    def lots(self) -> list[tuple[int, int]]:
        """The id and remainder of each lot that can be spent, soonest expiry first."""
        return sql.fetch(
            "SELECT id, remaining FROM billing_lot WHERE account_id = %s AND remaining > 0 "
            "AND (expires_at IS NULL OR expires_at > %s) ORDER BY expires_at NULLS LAST, id",
            self.account_id,
            timezone.now(),
        )

    def available(self) -> int:
        return sum(remaining for _, remaining in self.lots())

    def unspent(self) -> int:
        """With what is on hold, so that it never dips and recovers while other runs are going."""
        with money():
            return self.available() + self.on_hold()

    def reserve(self, wanted: int, reference: str) -> list[int]:
        holds: list[int] = []
        for lot_id, remaining in self.lots():
            count = min(wanted - len(holds), remaining)
            if count and ledger.draw(lot_id, count):
                holds += self.open_holds(count, reference, lot_id=lot_id)
        return holds

    def on_trial(self) -> bool:
        return not Lot.objects.filter(account_id=self.account_id).exclude(kind=Lot.Kind.WELCOME).exists()


@dataclass(frozen=True)
class Quota(Payer):
    address: str

    @property
    def key(self) -> str:
        return f"quota:{self.address}"

    def available(self) -> int:
        own = counters.left(self.key, settings.VISITOR_DAILY_QUOTA)
        return min(own, counters.left(SITE, settings.SITE_DAILY_QUOTA))

    def reserve(self, wanted: int, reference: str) -> list[int]:
        own = counters.today(self.key, settings.VISITOR_DAILY_QUOTA)
        taken = counters.take(own, wanted)
        count = counters.take(counters.today(SITE, settings.SITE_DAILY_QUOTA), taken)
        if count < taken:
            counters.give_back(own, taken - count)
        return self.open_holds(count, reference, counter_id=own.pk)

    def on_trial(self) -> bool:
        return True
