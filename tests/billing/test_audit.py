"""Each kind of corruption, written behind the audit's back."""

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from freezegun import freeze_time

from billing import counters, holds, ledger, purchases, refunds
from billing.gate import money
from billing.models import Counter, Entry, Lot, Purchase
from billing.payers import Credits, Quota
from tests.helpers import check, member
from tests.numbers import numbers
from tests.processes import ROOT
from verify.engine import audit

A_CHARGE = "(SELECT MIN(id) FROM billing_entry WHERE kind = 'charge')"
A_SPENT_HOLD = f"(SELECT hold_id FROM billing_entry WHERE id = {A_CHARGE})"
REOPEN = "UPDATE billing_hold SET state = 'open' WHERE state = 'released'"
CORRUPTIONS = {
    "A lot's ledger differs from what it has left plus its open holds": "UPDATE billing_lot SET remaining = 1",
    "A lot's size differs from its grant": "UPDATE billing_lot SET credits = 999",
    "An entry is in another account than its lot": "UPDATE billing_entry "
    "SET account_id = (SELECT MAX(id) FROM billing_account)",
    "A spent hold has no charge": f"DELETE FROM billing_entry WHERE id = {A_CHARGE}",
    "A charge does not match a spent hold": f"UPDATE billing_hold SET state = 'released' WHERE id = {A_SPENT_HOLD}",
    "A statement line differs from its entries": "UPDATE billing_line SET amount = 0",
    "An entry is on no statement line": "DELETE FROM billing_line",
    "A statement does not add up to its ledger": "UPDATE billing_line SET amount = amount + 1",
    "A statement line runs across a grant, expiry or take-back": "UPDATE billing_line SET first_entry = 0",
    "A past statement line can still change": "UPDATE billing_line SET open = true WHERE kind = 'charge'",
    "A daily quota differs from its holds": "UPDATE billing_counter SET used = 0 WHERE scope = 'quota:127.0.0.1'",
    "The site's daily quota differs from its holds": "UPDATE billing_counter SET used = 0 WHERE scope = 'quota:site'",
    "A paid purchase does not match its lot": "UPDATE billing_purchase SET credits = 1",
    "A purchased lot has no paid purchase": "DELETE FROM billing_purchase",
    "A payment has neither credits nor a flag": "UPDATE billing_purchase SET state = 'mismatch'",
    "A refund took back no credits": "UPDATE billing_purchase SET reversed = 0",
    "A charged lookup has no record": "UPDATE verify_snapshot SET found = false",
    "A charged lookup has no spent hold": "UPDATE verify_lookup SET hold_id = NULL",
    "A lookup that was not charged has a hold": "UPDATE verify_lookup SET state = 'cached' WHERE state = 'charged'",
    "A run's cost differs from its charged lookups": "UPDATE verify_run SET credits = 9",
    "A run's cost differs from the ledger": f"UPDATE billing_entry SET reference = 'other' WHERE id = {A_CHARGE}",
    "A run miscounts its waiting lookups": "UPDATE verify_lookup SET state = 'pending'",
    "A finished run has lookups waiting": "UPDATE verify_run SET pending = 1",
    "An open hold has no call": REOPEN,
    "An open hold has lost its dispatcher": f"{REOPEN}; INSERT INTO verify_flight "
    "(gstin, kind, dispatcher, provider, token, run_id, lookup_id, hold_id) "
    "SELECT 'g', 'k', 'dead', 'p', 't', 0, 0, id FROM billing_hold WHERE state = 'open'",
}


@pytest.fixture
def sound_books(registry, owner, stranger, client):
    registry.unknown.update(numbers(1))
    check(owner, numbers(4))
    check(client, numbers(2, 10))
    Purchase.objects.create(account=owner.account, credits=50, price=5000, link_id="link")
    purchases.record({"id": "link", "status": "paid", "amount_paid": 5000}, "pay")
    refunds.record("refund", "pay", 1000)
    call_command("audit")


def test_every_check_has_a_corruption():
    assert CORRUPTIONS.keys() == audit.checks().keys()


@pytest.mark.parametrize("wrong", CORRUPTIONS)
def test_corruption_is_caught(sound_books, wrong, capsys):
    for statement in CORRUPTIONS[wrong].split(";"):
        connection.cursor().execute(statement)
    with pytest.raises(CommandError):
        call_command("audit")
    assert wrong in capsys.readouterr().out


def test_the_ledger_is_append_only(owner):
    for change in (
        Entry.objects.get().save,
        Entry.objects.get().delete,
        Entry.objects.update,
        Entry.objects.all().delete,
    ):
        with pytest.raises(TypeError):
            change()


def test_a_hold_ends_once_and_against_its_own_lot_or_day(transactional_db):
    with freeze_time("2026-06-01") as clock:
        user = member()
        ledger.grant(user.account, 5, valid_days=1)
        with money():
            held = Credits(user.account.pk).reserve(2, "run") + Quota("192.0.2.1").reserve(2, "run")
        clock.move_to("2026-06-03")
        counters.use("quota:192.0.2.1", 10)
        with money():
            holds.release(held)
            holds.release(held)
            assert holds.spend(dict.fromkeys(held, "late")) == []
    assert (Lot.objects.get().remaining, ledger.total(Entry.objects.all(), "amount")) == (0, 0)
    assert list(Counter.objects.order_by("pk").values_list("used", flat=True)) == [0, 0, 1]


def test_nothing_locks_rows():
    source = [path for package in ("billing", "verify", "gstextract") for path in (ROOT / package).rglob("*.py")]
    assert source and not [path for path in source if "for update" in path.read_text().lower().replace("_", " ")]
