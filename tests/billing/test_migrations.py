"""What version 0.1.0 stored, opened by today's code."""

from datetime import timedelta

import pytest
from allauth.account.models import EmailAddress
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import F
from django.utils import timezone

from billing import ledger, purchases, statement
from billing.models import Account, Entry, Flag, Purchase
from gstextract.accounts.models import User
from tests.staff import tables_that_hold
from verify.engine import audit


class Released:
    """Writes to billing's tables as they were in 0.1.0."""

    def __init__(self):
        self.apps = MigrationLoader(connection).project_state(("billing", "0001_initial")).apps
        self.now = timezone.localtime().replace(hour=12)

    def table(self, name):
        return self.apps.get_model("billing", name).objects

    def account(self, email=None):
        user = email and User.objects.create_user(email, date_joined=self.now - timedelta(1))
        return self.table("Account").create(user_id=user and user.pk)

    def post(self, lot, kind, amount, reference="", **fields):
        line = {"account": lot.account, "reference": reference or f"{kind}:{lot.pk}", "kind": kind, "label": kind}
        entry = self.table("Entry").create(lot=lot, amount=amount, created_at=self.now, **line, **fields)
        self.table("Line").get_or_create(defaults={"amount": 0, "last_entry": 0, "updated_at": self.now}, **line)
        self.table("Line").filter(**line).update(amount=F("amount") + amount, last_entry=entry.pk)
        self.table("Lot").filter(pk=lot.pk).update(remaining=F("remaining") + amount)

    def grant(self, account, credits, kind="staff", **fields):
        lot = self.table("Lot").create(account=account, kind=kind, credits=credits, remaining=0)
        self.post(lot, "grant", credits, **fields)
        return lot

    def charge(self, lot, runs):
        """One credit for each letter of `runs`."""
        for run in runs:
            hold = self.table("Hold").create(lot=lot, reference=run, state="spent")
            self.post(lot, "charge", -1, run, hold=hold)

    def purchase(self, account, link_id, state, lot=None):
        payment_id = lot and f"pay_for_lot_{lot.pk}"
        terms = {"reference": link_id, "link_id": link_id, "credits": 10, "price": 3000, "payment_id": payment_id}
        self.table("Purchase").create(account=account, state=state, lot=lot, **terms)


@pytest.fixture
def released(transactional_db):
    call_command("migrate", "billing", "0001", verbosity=0)
    yield Released()
    call_command("migrate", verbosity=0)


def upgrade():
    call_command("migrate", verbosity=0)
    assert audit.mismatches() == {}


def shown(account):
    return [(line.amount, balance) for line, balance in reversed(statement.page(Account.objects.get(pk=account.pk)))]


def test_statements_are_rebuilt_from_the_ledger(released):
    buyer = released.account("buyer@example.com")
    other = released.account("other@example.com")
    welcome = released.grant(buyer, 25)
    released.charge(welcome, "a" * 10)
    released.grant(other, 7)
    released.charge(welcome, "a" * 15)
    bought = released.grant(buyer, 100)
    released.charge(bought, "a" * 15)
    released.post(bought, "take_back", -5)
    released.post(bought, "take_back", -10)
    released.charge(bought, "bcbcbcbb")
    released.now += timedelta(1)
    released.charge(bought, "b")
    upgrade()

    assert shown(buyer)[:4] == [(25, 25), (-25, 0), (100, 100), (-15, 85)]
    assert shown(buyer)[4:] == [(-5, 80), (-10, 70), (-3, 67), (-3, 64), (-2, 62), (-1, 61)]
    assert shown(other) == [(7, 7)]


def test_a_form_that_was_sent_before_the_upgrade_takes_nothing_after_it(released):
    lot = released.grant(released.account(), 25)
    released.table("Lot").update(taken_back_by="form")
    upgrade()
    assert ledger.take_back(lot.pk, 5, reason="Again", once="form") == 0


def test_what_needed_attention_is_flagged_and_can_be_traced(released, razorpay):
    buyer = released.account("buyer@example.com")
    released.purchase(buyer, "sound", "paid", released.grant(buyer, 10, "purchase"))
    refunded = released.grant(buyer, 10, "purchase")
    released.purchase(buyer, "refunded", "paid", refunded)
    released.table("Lot").filter(pk=refunded.pk).update(owed=4)
    released.purchase(buyer, "plink_1", "mismatch")
    razorpay.create({"amount": 3000})
    razorpay.pay("plink_1", amount=100)

    deleted = released.account()
    written_off = released.grant(deleted, 10, "purchase")
    released.purchase(deleted, "before deletion", "paid", written_off)
    released.post(written_off, "take_back", -10)
    released.purchase(deleted, "after deletion", "paid", released.grant(deleted, 10, "purchase"))
    upgrade()
    purchases.poll_razorpay()

    assert sorted(Flag.objects.values_list("purchase__link_id", "kind", "credits", "purchase__amount_paid")) == [
        ("after deletion", "no_account", 0, 3000),
        ("plink_1", "wrong_amount", 0, 100),
        ("refunded", "spent", 4, 3000),
    ]
    assert Purchase.objects.get(link_id="plink_1").payment_id == "pay_1"


def test_addresses_of_deleted_users_are_removed_and_staff_are_still_named(released):
    staff = User.objects.create_user("staff@example.com", date_joined=released.now - timedelta(1))
    User.objects.create_user("reused@example.com", date_joined=released.now + timedelta(1))
    buyer = released.account("buyer@example.com")
    for actor in ("staff@example.com", "gone@example.com", "command line", "reused@example.com", "gone@example.com"):
        released.grant(buyer, 1, actor=actor, reason="As help@example.com asked.")
    logged = [(User, buyer.user_id, "buyer@example.com"), (User, 999, "gone@example.com")]
    for model, pk, text in [*logged, (EmailAddress, 999, "gone@example.com")]:
        kind = ContentType.objects.get_for_model(model)
        LogEntry.objects.create(user=staff, content_type=kind, object_id=pk, object_repr=text, action_flag=CHANGE)
    upgrade()

    assert tables_that_hold("gone@example.com") == []
    entries = Entry.objects.order_by("pk")
    actors = [str(entry.staff or entry.actor) for entry in entries]
    assert actors == ["staff@example.com", "former staff 1", "command line", "former staff 2", "former staff 1"]
    assert entries[0].reason == "As help@example.com asked."
    assert LogEntry.objects.earliest("pk").object_repr == "buyer@example.com"
