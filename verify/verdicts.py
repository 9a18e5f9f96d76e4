"""A row and what the registry said -> a verdict with its reasons. See docs/verdicts.md."""

from datetime import date, datetime, timedelta
from typing import NamedTuple

from verify import filing_reasons, gstin, names
from verify.dates import financial_year, india_day, show
from verify.findings import NOT_FOUND, PENDING, WHY, Finding, Seen
from verify.intake.items import Item
from verify.reasons import NONE, NOTE, OK, PROBLEM, REVIEW, UNCHECKED, Context, Reason, Reasons, faults_as_of
from verify.text import counted, grouped, rupees

WORDS = ("problem", "review", "unchecked", "ok", "")
LABELS = ("Problem", "Review", "Unchecked", "No problem found", "No GSTIN")
STALE_AFTER = timedelta(7)
NO_SUCH_NUMBER = Reason(PROBLEM, "Not found in the GST registry.")


class Verdict(NamedTuple):
    level: int
    reasons: list[str]
    partial: bool = False  # a problem or a review, with something else about the row not checked
    unfiled: bool = False  # a problem only because the supplier has not filed


def judge(row: Item, finding: Finding | None, context: Context) -> Verdict:
    reasons = sorted(reasons_for(row, finding, context), key=lambda reason: reason.level)
    level = reasons[0].level if reasons else NONE
    texts = [reason.text for reason in reasons if reason.text] + row.notes.splitlines()
    if level == OK and finding and finding.record:
        texts.insert(0, f"No problem found on {show(finding.record.checked_on)}.")
    partial = level < UNCHECKED and any(reason.level == UNCHECKED for reason in reasons)
    unfiled = level == PROBLEM and all(reason.unfiled for reason in reasons if reason.level == PROBLEM)
    return Verdict(level, texts, partial, unfiled)


def headline(tally: dict[str, int]) -> str:
    parts = []
    if problems := tally.get("problem"):
        parts.append(counted(problems, "problem"))
    if reviews := tally.get("review"):
        parts.append(f"{grouped(reviews)} to review")
    if unchecked := tally.get("unchecked"):
        parts.append(f"{grouped(unchecked)} not checked{' yet' if tally.get('open') else ''}")
    if problems and tally.get("taxed"):
        parts.append(f"{rupees(tally.get('tax_problem', 0))} of tax at stake")
    if not parts:
        return "No problem found" if tally.get("ok") else "No GSTIN to check"
    if partial := tally.get("partial"):
        return f"{', '.join(parts)}; {counted(partial, 'flagged row')} not fully checked"
    return ", ".join(parts)


def stakes(tally: dict[str, int]) -> list[tuple[str, int]]:
    """The tax at stake, by what to do about it. A return can still be filed; a registration's faults stay."""
    if not (tally.get("unfiled") and tally.get("taxed")):
        return []
    unfiled = tally.get("tax_unfiled", 0)
    return [("Do not claim (the registration)", tally["tax_problem"] - unfiled), ("Supplier has not filed", unfiled)]


def filing_notice(with_filings: bool, customers: bool, tally: dict[str, int]) -> str:
    if without := tally.get("without_filing"):
        return f"Return filing was not asked for, or checked, for {counted(without, 'supplier')}."
    if with_filings:
        return ""
    if customers:
        return "Return filing was not checked: the parties are customers."
    return "Return filing was not checked, so a supplier with no problem found may still have unfiled returns."


def is_stale(finding: Finding, context: Context) -> bool:
    return finding.seen is not None and context.started_at - finding.seen.checked_at > STALE_AFTER


def reasons_for(row: Item, finding: Finding | None, context: Context) -> Reasons:
    if row.fault:
        yield Reason(PROBLEM, row.why_invalid)
    if finding is None:
        return
    if record := finding.record:
        yield Reason(OK, "")
        yield from of_record(row, record, finding.back_effect, context)
        if is_stale(finding, context):
            yield age(row.invoice_date, record, context.started_at)
        if finding.filings and not context.customers:
            yield from filing_reasons.reasons_for(row, record, finding.filings, context)
    elif finding.state == NOT_FOUND:
        yield NO_SUCH_NUMBER
    elif finding.state == PENDING:
        yield Reason(UNCHECKED, "")
    else:
        yield Reason(UNCHECKED, f"Not checked: {WHY[finding.why]}.")
        yield from still_standing(row, finding, context)
    if row.invoice_date and row.invoice_date > india_day(context.started_at):
        yield Reason(REVIEW, f"The invoice is dated in the future, {show(row.invoice_date)}, so no check covers it.")
    if row.notes:  # they say which of its cells could not be read, and so could not be checked
        yield Reason(UNCHECKED, "")
    if not context.customers and (kind := unusual_kind(row, record)):
        yield Reason(REVIEW, f"This number is for {kind}, not for making supplies. Ask for the regular GSTIN.")
    if row.pan and (pan := gstin.pan_of(row.gstin)) and pan != row.pan:
        yield Reason(REVIEW, f"Your books give the PAN {row.pan}, but this GSTIN belongs to {pan}.")
    if finding.seen and finding.seen.sample:
        yield Reason(NOTE, "Sample: an invented business.")


def of_record(row: Item, record: Seen, showed_active_on: date | None, context: Context) -> Reasons:
    yield from status(row.invoice_date, record, showed_active_on)
    if not context.customers:
        yield from composition(row, record)
    if row.name and not context.from_portal and names.plainly_differs(row.name, record.legal_name, record.trade_name):
        yield Reason(REVIEW, f"Your books say “{row.name}”, but this GSTIN is registered to {record.name}.")


def still_standing(row: Item, finding: Finding, context: Context) -> Reasons:
    """A recheck that gets no answer clears nothing: what the older answer held against the row still counts."""
    older = finding.last_known
    if older is None:
        return
    if not older.found:
        yield from faults_as_of(older, [NO_SUCH_NUMBER])
        return
    yield from faults_as_of(older, of_record(row, older, None, context))
    if finding.filings:
        yield from filing_reasons.still_standing(row, older, finding.filings.last_known, context)
    yield Reason(NOTE, f"The older answer, from {show(older.checked_on)}, was “{older.status or 'no status'}”.")


def status(invoiced: date | None, record: Seen, showed_active_on: date | None) -> Reasons:
    registered, cancelled = record.registered_on, record.cancelled_on
    too_early = bool(invoiced and registered and invoiced < registered)
    if too_early and registered:
        yield Reason(PROBLEM, f"The invoice is dated before the registration, which began on {show(registered)}.")
    if record.cancelled:
        yield cancellation(invoiced, cancelled, too_early)
        if showed_active_on:
            yield Reason(NOTE, f"Cancelled with back effect; it showed Active on {show(showed_active_on)}.")
    elif record.suspended:
        advice = "The registry gives no date, so earlier invoices may be unaffected."
        yield Reason(PROBLEM, f"Suspended: hold payment and recheck. {advice}")
    elif not record.active:
        said = f"The status is “{record.status}”, not Active." if record.status else "The registry gave no status."
        yield Reason(REVIEW, said)
    elif cancelled:
        yield Reason(NOTE, f"Active, though the record also carries a cancellation date, {show(cancelled)}.")


def cancellation(invoiced: date | None, cancelled: date | None, too_early: bool) -> Reason:
    if not invoiced:
        return Reason(PROBLEM, f"Cancelled from {show(cancelled)}." if cancelled else "Cancelled.")
    if not cancelled:
        return Reason(REVIEW, "Cancelled, and the registry gives no date to compare with the invoice's.")
    if invoiced > cancelled:
        return Reason(PROBLEM, f"Cancelled from {show(cancelled)}, before the invoice date.")
    if invoiced == cancelled:
        return Reason(REVIEW, f"Cancelled from the invoice date itself, {show(cancelled)}.")
    if too_early:
        return Reason(REVIEW, f"Cancelled from {show(cancelled)}.")
    return Reason(REVIEW, f"Registered on the invoice date, but cancelled since, from {show(cancelled)}.")


def composition(row: Item, record: Seen) -> Reasons:
    if not record.composition:
        return
    if row.tax_unread and not row.reverse_charge:
        yield Reason(REVIEW, "A composition dealer may not charge GST. See whether this invoice does.")
    elif not row.tax or row.reverse_charge:
        yield Reason(NOTE, "A composition dealer: it may not charge GST, and its bills carry no credit.")
    elif row.invoice_date and financial_year(row.invoice_date) == financial_year(record.checked_on):
        yield Reason(PROBLEM, "A composition dealer may not charge GST, but this invoice does.")
    else:
        yield Reason(REVIEW, "A composition dealer now, and this invoice charges GST. Ask when it joined the scheme.")


def unusual_kind(row: Item, record: Seen | None) -> str:
    kind, registered_as = gstin.kind_of(row.gstin), record.taxpayer_type.lower() if record else ""
    if kind == gstin.TDS or "deductor" in registered_as:
        return "deducting tax (TDS)"
    if kind == gstin.TCS or "collector" in registered_as:
        return "collecting tax (TCS)"
    if "isd" in registered_as or "input service" in registered_as:
        return "" if row.distributed else "distributing credit (ISD)"
    return "a UN body, an embassy or the like" if kind in (gstin.UN_BODY, gstin.SERIAL_KINDS["ON"]) else ""


def age(invoiced: date | None, record: Seen, started_at: datetime) -> Reason:
    days = (india_day(started_at) - record.checked_on).days
    said = f"Last checked on {show(record.checked_on)}, {days} days earlier"
    if invoiced and record.checked_on < invoiced:
        return Reason(REVIEW, f"{said}, which is before the invoice date. Recheck it.")
    return Reason(NOTE, f"{said}.")
