"""Every line of the verdict table, on its boundary dates."""

from datetime import date, datetime, timedelta

import pytest

from verify import names
from verify.dates import INDIA
from verify.findings import Finding, Seen
from verify.intake.items import Item
from verify.verdicts import WORDS, Context, judge

NOW = datetime(2026, 7, 17, 12, tzinfo=INDIA)
R, C, DAY = date(2020, 1, 10), date(2026, 3, 15), timedelta(1)
NUMBER = "27ZZZCA1001Z1ZN"
ACTIVE = Seen(1, True, "test", NOW, "ZEPHYR LOOMS PRIVATE LIMITED", "ZEPHYR", "Active", "Regular", "Pune", R)


def verdict(row=None, context=None, active_at=None, **record):
    finding = Finding("charged", seen=ACTIVE._replace(**record), active_at=active_at)
    level, reasons, *_ = judge(
        Item(**{"input": "", "gstin": NUMBER, **(row or {})}), finding, Context(NOW, **(context or {}))
    )
    return WORDS[level], " ".join(reasons)


def test_the_best_verdict_is_dated_and_promises_nothing():
    assert verdict() == ("ok", "No problem found on 17 Jul 2026.")


def test_rows_with_no_record():
    def word(item, finding=None):
        return WORDS[judge(item, finding, Context(NOW)).level]

    row = Item(NUMBER, NUMBER)
    assert (word(Item("27", fault="Too short.")), word(Item("NA"))) == ("problem", "")
    assert word(row, Finding("not_found", seen=Seen(1, False, "test", NOW))) == "problem"
    assert (
        word(row, Finding("deferred", "credit"))
        == word(row, Finding("failed", "outage", last_known=ACTIVE))
        == "unchecked"
    )


@pytest.mark.parametrize(
    "status", ["Cancelled", "Canceled", "Cancelled suo-moto", "CANCELLED ON APPLICATION", "Inactive"]
)
@pytest.mark.parametrize(
    "invoiced, word",
    [(None, "problem"), (C + DAY, "problem"), (C, "review"), (C - DAY, "review"), (R, "review"), (R - DAY, "problem")],
)
def test_cancelled(status, invoiced, word):
    assert verdict({"invoice_date": invoiced}, status=status, cancelled_on=C)[0] == word


def test_cancelled_with_no_date():
    assert verdict({"invoice_date": C}, status="Cancelled")[0] == "review"
    assert verdict(status="Cancelled")[0] == "problem"


@pytest.mark.parametrize("invoiced, word", [(R - DAY, "problem"), (R, "ok")])
def test_before_registration(invoiced, word):
    assert verdict({"invoice_date": invoiced})[0] == word


def test_suspended():
    word, reasons = verdict(status="Suspended")
    assert word == "problem" and "hold payment" in reasons and "no date" in reasons


@pytest.mark.parametrize(
    "row, word",
    [
        ({"tax": 100, "invoice_date": date(2026, 4, 1)}, "problem"),
        ({"tax": 100, "invoice_date": date(2026, 3, 31)}, "review"),
        ({"tax": 100}, "review"),
        ({"tax": 0, "invoice_date": date(2026, 4, 1)}, "ok"),
        ({"tax_unread": True, "invoice_date": date(2026, 4, 1)}, "review"),
        ({"tax": 100, "reverse_charge": True, "invoice_date": date(2026, 4, 1)}, "ok"),
    ],
)
def test_composition(row, word):
    found, reasons = verdict(row, taxpayer_type="Composition")
    assert found == word and "composition" in reasons
    assert verdict(row, {"customers": True}, taxpayer_type="Composition")[0] == "ok"


@pytest.mark.parametrize("status", ["Provisional", "Inactive", "Active pending verification", "Activ", ""])
def test_only_active_is_ok(status):
    assert verdict(status=status)[0] == "review"


def test_active_with_a_cancellation_date_is_a_note():
    word, reasons = verdict(cancelled_on=C)
    assert word == "ok" and "15 Mar 2026" in reasons


@pytest.mark.parametrize(
    "number, kind",
    [
        ("27ZZZG01009Z1DQ", ""),
        ("29ZZZCE1005Z1CM", ""),
        ("0717ZZZ00011UN2", ""),
        (NUMBER, "Input Service Distributor (ISD)"),
    ],
)
def test_numbers_that_make_no_supplies(number, kind):
    word, reasons = verdict({"gstin": number}, taxpayer_type=kind)
    assert word == "review" and "regular GSTIN" in reasons
    assert verdict({"gstin": number}, {"customers": True}, taxpayer_type=kind)[0] == "ok"


def test_a_name_in_the_books_that_differs():
    assert verdict({"name": "Quillon & Sons"})[0] == "review"
    assert verdict({"name": "Quillon & Sons"}, {"from_portal": True})[0] == "ok"


@pytest.mark.parametrize(
    "books, legal, trade, differs",
    [
        ("M/s Zephyr Looms Pvt. Ltd.", "ZEPHYR LOOMS PRIVATE LIMITED", "", False),
        ("Quillon and Sons - Blr", "QUILLON & SONS", "", False),
        ("Marigold Stationers (Delhi)", "A PROPRIETOR", "MARIGOLD STATIONERS", False),
        ("Z.L. Traders", "Z L TRADERS", "", False),
        ("TPL", "TANSY POLYMERS LIMITED", "", False),
        ("चाय वाला", "CHAI WALA", "", False),
        ("Laxmi Traders", "LAKSHMI TRADERS", "", False),
        ("VEND-001", "TANSY POLYMERS LIMITED", "", False),
        ("Tansy Technologies", "QUILLON TECHNOLOGIES", "", True),
        ("Tansy Enterprises", "QUILLON ENTERPRISES", "", True),
        ("Marigold Pvt Ltd", "ZEPHYR PRIVATE LIMITED", "ZEPHYR", True),
    ],
)
def test_names(books, legal, trade, differs):
    assert names.plainly_differs(books, legal, trade) == differs


@pytest.mark.parametrize("pan, word", [("ZZZCA1001Z", "ok"), ("ZZZCA1002Z", "review")])
def test_pan(pan, word):
    assert verdict({"pan": pan})[0] == word


def test_the_age_of_an_answer():
    week_old = NOW - timedelta(7)
    assert "earlier" not in verdict({"invoice_date": NOW.date()}, checked_at=week_old)[1]
    assert "7 days earlier" in verdict(checked_at=week_old - timedelta(seconds=1))[1]
    old = NOW - timedelta(29)
    word, reasons = verdict({"invoice_date": old.date()}, checked_at=old)
    assert word == "ok" and "Last checked on 18 Jun 2026, 29 days earlier" in reasons
    assert verdict({"invoice_date": old.date() + DAY}, checked_at=old)[0] == "review"


@pytest.mark.parametrize("day, back_effect", [(15, False), (16, True)])
def test_back_effect(day, back_effect):
    reasons = verdict(status="Cancelled", cancelled_on=C, active_at=datetime(2026, 3, day, 0, 5, tzinfo=INDIA))[1]
    assert (f"back effect; it showed Active on {day} Mar 2026" in reasons) == back_effect


def test_every_reason_is_kept_and_the_worst_comes_first():
    word, reasons = verdict({"name": "Quillon", "notes": "The date could not be read."}, status="Suspended")
    assert word == "problem" and reasons.index("Suspended") < reasons.index("Quillon") < reasons.index("The date")


def test_a_sighting_after_the_cancellation_was_seen_is_no_back_effect():
    restored = NOW + timedelta(30)
    assert "back effect" not in verdict(status="Cancelled", cancelled_on=C, active_at=restored)[1]


def test_the_day_of_a_check_never_reads_as_the_day_of_a_cancellation():
    reasons = verdict(status="Cancelled", cancelled_on=C, checked_at=NOW - timedelta(10))[1]
    assert reasons == "Cancelled from 15 Mar 2026. Last checked on 7 Jul 2026, 10 days earlier."


def test_a_row_that_was_not_read_in_full_is_not_cleared():
    assert verdict({"notes": "The date could not be read."}) == ("unchecked", "The date could not be read.")


@pytest.mark.parametrize(
    "older, said",
    [
        ({"status": "Cancelled", "cancelled_on": C}, "As of 17 Jul 2026: Cancelled from 15 Mar 2026."),
        ({"found": False}, "As of 17 Jul 2026: Not found in the GST registry."),
    ],
)
def test_a_failed_recheck_clears_nothing(older, said):
    finding = Finding("failed", "outage", last_known=ACTIVE._replace(**older))
    found = judge(Item(NUMBER, NUMBER), finding, Context(NOW))
    assert (WORDS[found.level], found.partial) == ("problem", True)
    assert found.reasons[:2] == [said, "Not checked: the registry provider was not available."]


@pytest.mark.parametrize("invoiced, word", [(NOW.date(), "ok"), (NOW.date() + DAY, "review")])
def test_no_check_covers_an_invoice_dated_in_the_future(invoiced, word):
    assert verdict({"invoice_date": invoiced})[0] == word
