"""A row and what the registry said -> a verdict with its reasons. See docs/verdicts.md."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import NamedTuple

from verify import filing, gstin, names
from verify.dates import financial_year, india_day, show
from verify.findings import NOT_FOUND, PENDING, WHY, Finding, Seen
from verify.history import month_of
from verify.intake.items import Item
from verify.text import counted, grouped, rupees

# Worst first, which is also the order of a problems-first page. A note changes no verdict.
PROBLEM, REVIEW, UNCHECKED, OK, NONE = range(5)
NOTE = OK
WORDS = ("problem", "review", "unchecked", "ok", "")
LABELS = ("Problem", "Review", "Unchecked", "No problem found", "No GSTIN")
STALE_AFTER = timedelta(7)

Reasons = Iterator[tuple[int, str]]


@dataclass(frozen=True)
class Context:
    started_at: datetime
    customers: bool = False  # a GSTR-1: the parties are not suppliers
    from_portal: bool = False  # its names came from the registry, not from the books
    extensions: filing.Extensions = field(default_factory=dict)
    watching: bool = False  # a watchlist's recheck


class Verdict(NamedTuple):
    level: int
    reasons: list[str]


def judge(row: Item, finding: Finding | None, context: Context) -> Verdict:
    reasons = sorted(reasons_for(row, finding, context), key=lambda reason: reason[0])
    level = reasons[0][0] if reasons else NONE
    if level == OK and finding and finding.record:
        reasons.insert(0, (OK, f"No problem found on {show(finding.record.checked_on)}."))
    return Verdict(level, [text for _, text in reasons if text] + row.notes.splitlines())


def headline(tally: dict[str, int]) -> str:
    problems, reviews, unchecked = (tally.get(word, 0) for word in ("problem", "review", "unchecked"))
    parts = [counted(problems, "problem")] * bool(problems)
    parts += [f"{grouped(reviews)} to review"] * bool(reviews)
    parts += [f"{grouped(unchecked)} not checked{' yet' if tally.get('open') else ''}"] * bool(unchecked)
    if problems and tally.get("taxed"):
        parts.append(f"{rupees(tally.get('tax_problem', 0))} of tax at stake")
    return ", ".join(parts) or ("No problem found" if tally.get("ok") else "No GSTIN to check")


def is_stale(finding: Finding, context: Context) -> bool:
    return finding.seen is not None and context.started_at - finding.seen.checked_at > STALE_AFTER


def reasons_for(row: Item, finding: Finding | None, context: Context) -> Reasons:
    if row.fault:
        yield PROBLEM, row.why_invalid
    if finding is None:
        return
    if record := finding.record:
        yield OK, ""
        yield from status(row.invoice_date, record, finding.back_effect)
        if is_stale(finding, context):
            yield age(row.invoice_date, record, context.started_at)
        if not context.customers:
            yield from composition(row, record)
            yield from returns(row, record, finding.filings, context)
        if row.name and not context.from_portal and names.plainly_differs(row.name, *record[4:6]):
            yield REVIEW, f"Your books say “{row.name}”, but this GSTIN is registered to {record.name}."
    elif finding.state == NOT_FOUND:
        yield PROBLEM, "Not found in the GST registry."
    else:
        yield from unanswered(finding)
    if not context.customers and (kind := unusual_kind(row, record)):
        yield REVIEW, f"This number is for {kind}, not for making supplies. Ask for the regular GSTIN."
    if row.pan and (pan := gstin.pan_of(row.gstin)) and pan != row.pan:
        yield REVIEW, f"Your books give the PAN {row.pan}, but this GSTIN belongs to {pan}."
    if finding.seen and finding.seen.sample:
        yield NOTE, "Sample: an invented business."


def unanswered(finding: Finding) -> Reasons:
    yield UNCHECKED, "" if finding.state == PENDING else f"Not checked: {WHY[finding.why]}."
    if finding.state != PENDING and (old := finding.earlier):
        said = f"“{old.status or 'no status'}”" if old.found else "“no record”"
        yield NOTE, f"The older answer, from {show(old.checked_on)}, was {said}."


def status(invoiced: date | None, record: Seen, showed_active_on: date | None) -> Reasons:
    registered, cancelled = record.registered_on, record.cancelled_on
    too_early = bool(invoiced and registered and invoiced < registered)
    if too_early and registered:
        yield PROBLEM, f"The invoice is dated before the registration, which began on {show(registered)}."
    if record.cancelled:
        yield cancellation(invoiced, cancelled, too_early)
        if showed_active_on:
            yield NOTE, f"Cancelled with back effect; it showed Active on {show(showed_active_on)}."
    elif record.suspended:
        advice = "The registry gives no date, so earlier invoices may be unaffected."
        yield PROBLEM, f"Suspended: hold payment and recheck. {advice}"
    elif not record.active:
        said = f"The status is “{record.status}”, not Active." if record.status else "The registry gave no status."
        yield REVIEW, said
    elif cancelled:
        yield NOTE, f"Active, though the record also carries a cancellation date, {show(cancelled)}."


def cancellation(invoiced: date | None, cancelled: date | None, too_early: bool) -> tuple[int, str]:
    if not invoiced:
        return PROBLEM, f"Cancelled from {show(cancelled)}." if cancelled else "Cancelled."
    if not cancelled:
        return REVIEW, "Cancelled, and the registry gives no date to compare with the invoice's."
    if invoiced > cancelled:
        return PROBLEM, f"Cancelled from {show(cancelled)}, before the invoice date."
    if invoiced == cancelled:
        return REVIEW, f"Cancelled from the invoice date itself, {show(cancelled)}."
    if too_early:
        return REVIEW, f"Cancelled from {show(cancelled)}."
    return REVIEW, f"Registered on the invoice date, but cancelled since, from {show(cancelled)}."


def composition(row: Item, record: Seen) -> Reasons:
    if not record.composition:
        return
    if not row.tax or row.reverse_charge:
        yield NOTE, "A composition dealer: it may not charge GST, and its bills carry no credit."
    elif row.invoice_date and financial_year(row.invoice_date) == financial_year(record.checked_on):
        yield PROBLEM, "A composition dealer may not charge GST, but this invoice does."
    else:
        yield REVIEW, "A composition dealer now, and this invoice charges GST. Ask when it joined the scheme."


def unusual_kind(row: Item, record: Seen | None) -> str:
    kind, registered_as = gstin.kind_of(row.gstin), record.taxpayer_type.lower() if record else ""
    if kind == gstin.TDS or "deductor" in registered_as:
        return "deducting tax (TDS)"
    if kind == gstin.TCS or "collector" in registered_as:
        return "collecting tax (TCS)"
    if "isd" in registered_as or "input service" in registered_as:
        return "" if row.distributed else "distributing credit (ISD)"
    return "a UN body, an embassy or the like" if kind in (gstin.UN_BODY, gstin.SERIAL_KINDS["ON"]) else ""


def age(invoiced: date | None, record: Seen, started_at: datetime) -> tuple[int, str]:
    days = (india_day(started_at) - record.checked_on).days
    said = f"{record.status or 'Checked'} on {show(record.checked_on)}, {days} days earlier"
    if invoiced and record.checked_on < invoiced:
        return REVIEW, f"{said}, which is before the invoice date. Recheck it."
    return NOTE, f"{said}."


def returns(row: Item, record: Seen, filings: Finding | None, context: Context) -> Reasons:
    if filings is None or filings.state == PENDING:
        return
    if not filings.record:
        yield NOTE, f"Filing history not checked: {WHY.get(filings.why, WHY['bad_reply'])}."
        return
    overdue = filing.overdue(row.gstin, record, filings.record, context.extensions)
    month = month_of(row.invoice_date) if row.invoice_date else 0
    for form, label in filing.FORMS.items():
        if missing := [one for one in overdue if one.form == form]:
            said = f"{label} is overdue for {', '.join(one.period for one in missing)}."
            if form == "GSTR3B" and any(one.first <= month <= one.last for one in missing):
                rule = "if it stays unfiled, the credit must be reversed (Rule 37A)"
                yield PROBLEM, f"{said} That covers this invoice: {rule}."
            else:
                yield NOTE if form == "CMP08" else REVIEW, said
