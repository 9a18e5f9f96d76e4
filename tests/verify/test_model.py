"""Seeded random operations on the real engine, against a simple model of what each account should hold."""

import time
from collections import Counter
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from freezegun import freeze_time
from hypothesis import settings as hypothesis
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from billing import ledger
from billing.gate import money
from billing.models import Entry, Hold, Lot
from gstextract.accounts.models import User
from tests.numbers import numbers
from verify import registry
from verify.engine import audit, leases, plan, runs
from verify.engine.calls import Landed
from verify.engine.claim import Turns
from verify.engine.turn import take_turn
from verify.intake.paste import read_paste
from verify.models import Flight, Lease, Lookup, Run
from verify.registry.adapter import Config
from verify.registry.answers import Failure, Fault, Found, NotFound, Reply

CONFIG = Config("gstinapi_in", "http://127.0.0.1:9", "never used", concurrency=4)
ANSWERS = [Found({}, "FIRM", status="Active")] * 4 + [NotFound({}), Failure(Fault.DOWN, "down")]
who, anyone = st.integers(0, 1), st.integers(0, 99)


class Books(RuleBasedStateMachine):
    """Plays the network by hand, so that any order of answers, crashes and user actions can come up."""

    def __init__(self, clock):
        super().__init__()
        self.clock, self.atomic = clock, transaction.atomic()
        self.atomic.__enter__()
        self.users = [User.objects.create_user(f"{n}@example.com") for n in range(2)]
        self.adapters = {CONFIG.name: registry.connect(CONFIG)}
        self.workers, self.born, self.out = ["0", "1"], 2, []  # out: (worker, call)
        self.granted, self.charged, self.runs = Counter(), Counter(), []
        for user in range(2):
            self.grant(user, 4, None)

    def teardown(self):
        try:
            for _ in range(300):
                if not Run.objects.filter(state="running").exists() and not self.out:
                    break
                self.clock.tick(0.5)
                self.turn(0)
                while self.out:
                    self.answer(0, ANSWERS[0])
            assert not Run.objects.filter(state="running").exists() and not Hold.objects.filter(state="open").exists()
            self.the_books_agree()
            assert audit.mismatches() == {}
        finally:
            transaction.set_rollback(True)
            self.atomic.__exit__(None, None, None)

    def renew(self):
        for name in self.workers:
            Lease(name, time.time() + 6, True, True).save()
        mine = {call.claims[0].flight_id for _, call in self.out}
        leases.renew(Lease(self.workers[0], 0, True, True), mine, time.time())

    def take(self, name, landed):
        with money():
            self.renew()
            calls = take_turn(
                name, self.adapters, landed, Turns(), lambda run: name in self.workers, True, time.time()
            )[0]
        self.out += [(name, call) for call in calls]

    @rule(user=who, credits=st.integers(1, 5), days=st.sampled_from([None, 1, 3]))
    def grant(self, user, credits, days):
        lot = ledger.grant(ledger.account_of(self.users[user]), credits, valid_days=days)
        self.granted[lot.account_id] += credits

    @rule(user=who, picks=st.lists(st.integers(0, 24), min_size=1, max_size=8), cap=st.sampled_from([None, None, 2]))
    def submit(self, user, picks, cap):
        listing = read_paste("\n".join(numbers(1, n)[0] for n in picks))
        self.runs.append(plan.submit(Run(user=self.users[user], origin="paste", credit_cap=cap), listing))
        self.turn(user)

    @rule(worker=who)
    def turn(self, worker):
        self.take(self.workers[worker], [])

    @precondition(lambda self: self.out)
    @rule(pick=anyone, answer=st.sampled_from(ANSWERS))
    def answer(self, pick, answer):
        name, call = entry = self.out[pick % len(self.out)]
        [claim] = call.claims
        # The model's rule: a record costs one credit if its worker is alive and its run still waits for it.
        lookup = Lookup.objects.filter(pk=claim.lookup.id, state="pending").first()
        if isinstance(answer, Found) and name in self.workers and lookup:
            self.charged[lookup.run.account_id] += 1
        self.take(name, [Landed(call, Reply([answer]))])
        self.out.remove(entry)

    @precondition(lambda self: self.runs)
    @rule(pick=anyone, action=st.sampled_from([runs.cancel, runs.resume, runs.resume, runs.delete]))
    def act_on_a_run(self, pick, action):
        action(run := self.runs[pick % len(self.runs)])
        if action is runs.delete:
            self.runs.remove(run)

    @rule(pick=anyone, credits=st.integers(1, 5))
    def refund(self, pick, credits):
        lots = list(Lot.objects.order_by("pk"))
        ledger.take_back(lots[pick % len(lots)].pk, credits, actor="test", reason="refund", even_if_spent=True)

    @rule(worker=who)
    def lose_a_worker(self, worker):
        """Its answers may still arrive, as a frozen one's would."""
        Lease.objects.filter(name=self.workers[worker]).update(until=0)
        self.workers[worker], self.born = str(self.born), self.born + 1
        with money():
            self.renew()

    @rule(days=st.sampled_from([0.001, 1, 31]))
    def time_passes(self, days):
        self.clock.tick(timedelta(days))
        ledger.expire_lots()
        with money():
            self.renew()

    @invariant()
    def the_books_agree(self):
        for account_id, granted in self.granted.items():
            entries, lots = Entry.objects.filter(account=account_id), Lot.objects.filter(account=account_id)
            written_off = -ledger.total(entries.filter(kind__in=["expiry", "take_back"]), "amount")
            held = Hold.objects.filter(lot__account=account_id, state="open").count()
            assert entries.filter(kind="charge").count() == self.charged[account_id]
            assert ledger.total(lots, "remaining") + held == granted - self.charged[account_id] - written_off
        assert not Lot.objects.filter(expires_at__lte=timezone.now(), remaining__gt=0).exists()
        assert not Lot.objects.filter(owed__gt=0, remaining__gt=0).exists()
        assert Hold.objects.filter(state="open").count() == Flight.objects.exclude(hold_id=None).count()
        live = [call.claims[0].ask.gstin for name, call in self.out if name in self.workers]
        assert len(live) == len(set(live))


def test_random_operations_keep_the_books(db, settings):
    settings.PROVIDERS = [CONFIG]
    with freeze_time("2026-06-01") as clock:
        run_state_machine_as_test(lambda: Books(clock), settings=hypothesis(max_examples=40, stateful_step_count=50))
