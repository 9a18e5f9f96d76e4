"""What passes between the steps of a dispatcher's turn."""

from typing import NamedTuple

from verify.engine.endings import Waiting
from verify.models import Provider
from verify.registry.adapter import Adapter
from verify.registry.answers import Ask, Reply


class Source(NamedTuple):
    adapter: Adapter
    provider: Provider  # as read in this turn


class Claim(NamedTuple):
    lookup: Waiting
    flight_id: int
    ask: Ask


class Call(NamedTuple):
    provider: str
    sent_at: float
    claims: list[Claim]


class Landed(NamedTuple):
    call: Call
    reply: Reply
