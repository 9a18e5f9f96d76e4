"""The money rules that can be checked from billing's own tables.

Each check is one statement, so it sees one moment of a live database and blocks nobody.
"""

from typing import Any

from django.db.models import Exists, F, Func, IntegerField, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from billing.models import Account, Counter, Entry, Hold, Line, Lot, Purchase, Refund
from billing.payers import SITE

Checks = dict[str, QuerySet[Any, Any]]


def aggregate(function: str, rows: QuerySet, field: str) -> Coalesce:
    value = Func(F(field), function=function, output_field=IntegerField())
    return Coalesce(Subquery(rows.order_by().annotate(value=value).values("value")), 0)


def sum_of(rows: QuerySet, field: str) -> Coalesce:
    return aggregate("SUM", rows, field)


def count_of(rows: QuerySet) -> Coalesce:
    return aggregate("COUNT", rows, "pk")


def statement_checks() -> Checks:
    """The rules in `billing.lines`."""
    same_account = {"account": OuterRef("account")}
    same_run = {"reference": OuterRef("reference"), **same_account}
    in_span = {"pk__gte": OuterRef("first_entry"), "pk__lte": OuterRef("last_entry")}
    its_line = Line.objects.filter(first_entry__lte=OuterRef("pk"), last_entry__gte=OuterRef("pk"), **same_run)
    not_charges = Entry.objects.filter(**same_account, **in_span).exclude(kind=Entry.Kind.CHARGE)
    later_closed = Line.objects.filter(open=False, last_entry__gt=OuterRef("first_entry"), **same_account)
    of_account = {"account": OuterRef("pk")}
    accounts = Account.objects.alias(stated=sum_of(Line.objects.filter(**of_account), "amount"))
    return {
        "A statement line differs from its entries": Line.objects.exclude(
            amount=sum_of(Entry.objects.filter(**same_run, **in_span), "amount")
        ),
        "An entry is on no statement line": Entry.objects.filter(~Exists(its_line)),
        "A statement does not add up to its ledger": accounts.exclude(
            stated=sum_of(Entry.objects.filter(**of_account), "amount")
        ),
        "A statement line runs across a grant, expiry or take-back": Line.objects.filter(
            Exists(not_charges), first_entry__lt=F("last_entry")
        ),
        "A past statement line can still change": Line.objects.filter(Exists(later_closed), open=True),
    }


def checks() -> Checks:
    """What is wrong -> the rows it is wrong with."""
    entries = Entry.objects.filter(lot=OuterRef("pk"))
    held = Hold.objects.filter(lot=OuterRef("pk"), state=Hold.State.OPEN)
    counted = Hold.objects.exclude(state=Hold.State.RELEASED)
    charges = Entry.objects.filter(kind=Entry.Kind.CHARGE)
    paid = Purchase.objects.filter(state=Purchase.State.PAID)
    refunded = sum_of(Refund.objects.filter(payment_id=OuterRef("payment_id")), "amount")
    return {
        "A lot's ledger differs from what it has left plus its open holds": Lot.objects.exclude(
            remaining=sum_of(entries, "amount") - count_of(held)
        ),
        "A lot's size differs from its grant": Lot.objects.exclude(
            credits=sum_of(entries.filter(kind=Entry.Kind.GRANT), "amount")
        ),
        "An entry is in another account than its lot": Entry.objects.exclude(account=F("lot__account")),
        "A spent hold has no charge": Hold.objects.filter(state=Hold.State.SPENT, counter=None, entry=None),
        "A charge does not match a spent hold": charges.exclude(
            amount=-1, hold__state=Hold.State.SPENT, hold__lot=F("lot"), hold__reference=F("reference")
        ),
        **statement_checks(),
        "A daily quota differs from its holds": Counter.objects.filter(scope__startswith="quota:")
        .exclude(scope=SITE)
        .exclude(used=count_of(counted.filter(counter=OuterRef("pk")))),
        "The site's daily quota differs from its holds": Counter.objects.filter(scope=SITE).exclude(
            used=count_of(counted.filter(counter__day=OuterRef("day")))
        ),
        "A paid purchase does not match its lot": paid.exclude(lot__credits=F("credits"), lot__account=F("account")),
        "A purchased lot has no paid purchase": Lot.objects.filter(kind=Lot.Kind.PURCHASE).exclude(
            purchase__state=Purchase.State.PAID
        ),
        "A payment has neither credits nor a flag": Purchase.objects.filter(
            state__in=[Purchase.State.MISMATCH, Purchase.State.NO_ACCOUNT], flags=None
        ),
        "A refund took back no credits": paid.alias(refunded=refunded).filter(refunded__gt=0, reversed=0),
    }
