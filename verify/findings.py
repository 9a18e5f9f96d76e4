"""What a run knows about one GSTIN: the plain values that verdicts, pages, exports and the API all read."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, NamedTuple

from verify.dates import india_day
from verify.registry.answers import FILINGS, REGISTRATION
from verify.registry.samples import SOURCE

PENDING, CHARGED, CACHED, NOT_FOUND = "pending", "charged", "cached", "not_found"
DEFERRED, FAILED, DUPLICATE, INVALID, BLANK = "deferred", "failed", "duplicate", "invalid", "blank"
ANSWERED = (CHARGED, CACHED, NOT_FOUND)
OUTCOMES = {
    CHARGED: "Fresh",
    CACHED: "Cached",
    DUPLICATE: "Repeated",
    NOT_FOUND: "Not found",
    INVALID: "Invalid",
    BLANK: "No GSTIN",
    DEFERRED: "Deferred",
    FAILED: "Failed",
    PENDING: "Waiting",
}

NO_RECORD = "no_record"  # a filing history waits, deferred, for a registration that owes returns

# Why a lookup was deferred or failed.
WHY = {
    "credit": "no credits were left",
    "quota": "today's free lookups were used up",
    "cap": "the run reached its credit cap",
    "misses": "too many unknown numbers today. Resume tomorrow, or buy credits",
    "cancelled": "the run was cancelled",
    "signed_in": "you signed in while it was waiting",
    "outdated": "the older filing history is out of date",
    "not_asked": "it was not part of this recheck",
    "time": "it could not be done in time",
    "window": "the API key's rate limit was reached",
    "unsupported": "no registry provider here can check this kind of number",
    "no_provider": "no registry provider is set up. The operator sets GSTEXTRACT_PROVIDERS",
    "no_filings": "no registry provider here gives filing histories",
    "outage": "the registry provider was not available",
    "bad_reply": "the registry provider gave no usable answer",
}
NOBODY_FOR = {REGISTRATION: "no_provider", FILINGS: "no_filings"}


class Seen(NamedTuple):
    """A snapshot, without its raw reply."""

    id: int
    found: bool
    source: str
    checked_at: datetime
    legal_name: str = ""
    trade_name: str = ""
    status: str = ""
    taxpayer_type: str = ""
    address: str = ""
    registered_on: date | None = None
    cancelled_on: date | None = None
    history: dict[str, Any] | None = None

    @property
    def checked_on(self) -> date:
        return india_day(self.checked_at)

    @property
    def name(self) -> str:
        return self.legal_name or self.trade_name

    @property
    def active(self) -> bool:
        return self.status == "Active"

    @property
    def cancelled(self) -> bool:
        status = self.status.lower()
        return status.startswith("cancel") or (status == "inactive" and self.cancelled_on is not None)

    @property
    def suspended(self) -> bool:
        return self.status.lower().startswith("suspend")

    @property
    def composition(self) -> bool:
        return "composition" in self.taxpayer_type.lower()

    @property
    def sample(self) -> bool:
        return self.source == SOURCE


@dataclass(slots=True)
class Finding:
    state: str = PENDING
    why: str = ""
    seen: Seen | None = None
    earlier: Seen | None = None  # what the list, or the run being rechecked, saw last time
    active_at: datetime | None = None  # when this user last saw it Active
    by_quota: bool = False
    last_known: Seen | None = None  # the newest answer when a recheck began, which stands if it gets none
    filings: "Finding | None" = None

    @property
    def record(self) -> Seen | None:
        return self.seen if self.seen and self.seen.found else None

    @property
    def history(self) -> Seen | None:
        return self.filings.record if self.filings else None

    @property
    def back_effect(self) -> date | None:
        """The day on which it showed Active, if a later answer has it cancelled from before that day."""
        record = self.record
        if record and record.cancelled and record.cancelled_on and self.active_at:
            if self.active_at > record.checked_at:  # it has been restored since
                return None
            active_on = india_day(self.active_at)
            return active_on if record.cancelled_on < active_on else None
        return None

    @property
    def cost(self) -> int:
        return (self.state == CHARGED) + (self.filings.cost if self.filings else 0)

    @property
    def open(self) -> bool:
        return self.state == PENDING or (self.filings is not None and self.filings.open)
