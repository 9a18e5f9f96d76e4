"""What an adapter is asked, and the four things it can answer."""

from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum
from typing import Any, NamedTuple

REGISTRATION, FILINGS = "registration", "filings"


class Ask(NamedTuple):
    gstin: str
    kind: str = REGISTRATION
    max_age_days: int = 30


@dataclass
class Found:
    """A registration; or a filing history, which is all in `details`."""

    raw: Any
    legal_name: str = ""
    trade_name: str = ""
    status: str = ""
    taxpayer_type: str = ""
    address: str = ""
    registered_on: date | None = None
    cancelled_on: date | None = None
    details: dict[str, Any] = field(default_factory=dict)
    checked_at: datetime | None = None  # when a relayed answer was true


@dataclass
class NotFound:
    raw: Any


class Unsupported:
    """This provider cannot check this number. Another may."""


class Fault(StrEnum):
    RATE = "is limiting our calls"
    DOWN = "is not answering"
    KEY = "refuses our key"
    CREDIT = "has no credit left for us"
    BAD = "gives answers that cannot be used"


@dataclass
class Failure(Exception):
    """`detail` is our own wording and never the reply's, so it is safe to log and to show."""

    fault: Fault
    detail: str
    retry_after: float | None = None
    maybe_billed: bool = False
    rounds: int = 0  # for one item of a batch that was turned away: how much of its allowance of rounds that uses


Answer = Found | NotFound | Unsupported | Failure


@dataclass
class Reply:
    answers: list[Answer] = field(default_factory=list)
    billed: int = 0  # by the provider, to the operator
    free: int = 0  # records it gave without billing
    itemised: bool = False  # `billed` is the provider's own count, so it should match the records
    seconds: float = 0
    balance: int | None = None
    rate: int | None = None  # the limit it announced
