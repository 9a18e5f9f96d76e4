import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from verify.registry.answers import REGISTRATION, Answer, Ask, Failure, Fault, Reply
from verify.registry.transport import Transport

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Config:
    name: str
    url: str
    key: str = field(repr=False)
    secret: str = field(default="", repr=False)
    rate: int = 0  # calls a minute; 0 for no limit
    concurrency: int = 8


class Adapter:
    """Turns one provider's replies into answers. Retries and pacing are the dispatcher's."""

    service = ""  # as a reader of the evidence would know it
    default_url = ""
    default_rate = 60
    default_concurrency = 16
    needs_secret = False
    calls_for = {REGISTRATION: 1}  # the kinds of lookup it can do, and the calls that each takes
    batches = False
    chunk = 1  # numbers in one call
    attempts = 3
    seconds = 20.0
    test_number = "27AAACR5055K1Z7"

    def __init__(self, config: Config) -> None:
        self.config = config
        self.transport = Transport(config.url, config.concurrency, self.seconds)

    def fetch(self, asks: Sequence[Ask]) -> Reply:
        """One answer for each ask, whatever happens."""
        reply, started = Reply(itemised=self.batches), time.monotonic()
        try:
            reply.answers = self.answer_all(asks, reply)
        except Failure as failure:
            reply.answers = [failure] * len(asks)
        except Exception:
            log.exception("The reply of %s could not be read", self.config.name)
            reply.answers = [Failure(Fault.BAD, "an unrecognised reply", maybe_billed=True)] * len(asks)
        reply.seconds = time.monotonic() - started
        return reply

    def answer_all(self, asks: Sequence[Ask], reply: Reply) -> list[Answer]:
        return [self.answer(ask, reply) for ask in asks]

    def answer(self, ask: Ask, reply: Reply) -> Answer:
        """May raise a `Failure`. Notes on `reply` what the provider billed and has left."""
        raise NotImplementedError
