"""The loop that takes turns at the database and hands calls to a pool. Only HTTP leaves its thread."""

import logging
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection

from billing import sql
from billing.gate import money
from verify import registry
from verify.engine import bell, leases
from verify.engine.calls import Call, Landed
from verify.engine.claim import Turns
from verify.engine.turn import IDLE, take_turn
from verify.models import Lease, Run
from verify.registry.answers import Failure, Fault, Reply

log = logging.getLogger(__name__)

UNAVAILABLE = (OperationalError, InterfaceError)  # locked, full or unreachable: no fault of any row
BENCH_SECONDS = 30
SPOILT = Failure(Fault.BAD, "an answer that could not be stored")


class Dispatcher:
    def __init__(self, only: str | None = None) -> None:
        """With `only`, it starts calls for the run with that key and no other."""
        self.only = only
        self.adapters = {config.name: registry.connect(config) for config in settings.PROVIDERS}
        self.lease = Lease(uuid.uuid4().hex, 0, bool(self.adapters), serves_all=only is None)
        self.pool = ThreadPoolExecutor(sum(config.concurrency for config in settings.PROVIDERS) or 1, "call")
        self.inbox: SimpleQueue[Landed | None] = SimpleQueue()
        self.landed: list[Landed] = []  # kept until they are committed
        self.flights: set[int] = set()
        self.turns = Turns()
        self.benched: dict[int, float] = {}
        self.renew_at = self.review_at = 0.0
        self.stopping = False
        self.thread = Thread(target=self.run, name="dispatcher", daemon=True)

    def __enter__(self) -> "Dispatcher":
        with money():
            leases.renew(self.lease, self.flights, time.time())
        bell.listeners.add(self.inbox)
        self.thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        """Starts no more calls, and waits for those that are out."""
        self.stopping = True
        self.inbox.put(None)
        self.thread.join(90)
        bell.listeners.discard(self.inbox)
        self.pool.shutdown(wait=False, cancel_futures=True)

    def run(self) -> None:
        wait = 0.0
        while not self.stopping or self.flights:
            self.collect(wait)
            try:
                wait = self.step()
            except Exception as error:
                log.error("The dispatcher will try again: %r", error, exc_info=not isinstance(error, UNAVAILABLE))
                with suppress(Exception):
                    connection.close()
                time.sleep(wait := IDLE)
        with suppress(*UNAVAILABLE):
            self.lease.delete()
        connection.close()

    def collect(self, wait: float) -> None:
        """Takes whatever is ready. It never waits for a group to fill."""
        with suppress(Empty):
            news = self.inbox.get(timeout=wait)
            while True:
                if news:
                    self.landed.append(news)
                else:
                    self.review_at = 0
                news = self.inbox.get_nowait()

    def serves(self, run: Run) -> bool:
        benched = self.benched.get(run.pk, 0) > time.time()
        return not self.stopping and not benched and self.only in (None, run.key)

    def step(self) -> float:
        if not (self.landed or self.running() or time.time() >= self.renew_at):
            return IDLE
        try:
            return self.turn(self.landed, self.serves)
        except UNAVAILABLE:
            raise
        except Exception:
            log.exception("A turn failed. Taking its parts one at a time")
            self.step_carefully()
            return IDLE

    def running(self) -> list[int]:
        return [pk for (pk,) in sql.fetch("SELECT id FROM verify_run WHERE state = 'running'")]

    def turn(self, landed: list[Landed], serves: Callable[[Run], bool]) -> float:
        with money():
            now = time.time()
            renew, review = now >= self.renew_at, now >= self.review_at
            if renew:
                leases.renew(self.lease, self.flights, now)
            calls, wait = take_turn(self.lease.name, self.adapters, landed, self.turns, serves, review, now)
        for call in calls:  # only now that their holds are committed
            self.pool.submit(self.fetch, call)
            self.flights.update(claim.flight_id for claim in call.claims)
        self.forget(landed)
        self.renew_at = now + settings.LEASE_SECONDS / 4 if renew else self.renew_at
        self.review_at = now + 1 if review else self.review_at
        return wait

    def fetch(self, call: Call) -> None:
        self.inbox.put(Landed(call, self.adapters[call.provider].fetch([claim.ask for claim in call.claims])))

    def forget(self, landed: list[Landed]) -> None:
        self.flights.difference_update(claim.flight_id for call, _ in landed for claim in call.claims)
        self.landed = [one for one in self.landed if one.call.claims[0].flight_id in self.flights]

    def step_carefully(self) -> None:
        """Finds the answer or the run that a turn chokes on, and lets everything else through."""
        self.landed = [single for landed in self.landed for single in singles(landed)]
        for call, reply in list(self.landed):
            spoilt = Landed(call, Reply([SPOILT], billed=reply.billed))
            if not (self.tried([Landed(call, reply)], None) or self.tried([spoilt], None)):
                self.forget([spoilt])  # the next renewal releases its hold
                self.benched[call.claims[0].lookup.run_id] = time.time() + BENCH_SECONDS
        for run_id in self.running():
            self.review_at = 0
            if not self.tried([], run_id):
                self.benched[run_id] = time.time() + BENCH_SECONDS

    def tried(self, landed: list[Landed], run_id: int | None) -> bool:
        try:
            self.turn(landed, lambda run: run.pk == run_id and self.serves(run))
        except UNAVAILABLE:
            raise
        except Exception:
            log.exception("This part of the turn fails by itself")
            return False
        return True


def singles(landed: Landed) -> list[Landed]:
    """One for each number of a call. The first carries what the call was billed."""
    call, reply = landed
    answers, reply.answers = reply.answers, reply.answers[:1]
    replies = [reply, *(Reply([answer], itemised=True) for answer in answers[1:])]
    return [Landed(call._replace(claims=[claim]), one) for claim, one in zip(call.claims, replies, strict=True)]
