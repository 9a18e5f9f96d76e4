"""What a supplier's returns mean for one row. See docs/verdicts.md."""

from datetime import date

from verify import filing
from verify.dates import financial_year, india_day, show
from verify.findings import PENDING, WHY, Finding, Seen
from verify.history import first_day, month_of
from verify.intake.items import Item
from verify.reasons import NOTE, PROBLEM, REVIEW, UNCHECKED, Context, Reason, Reasons, faults_as_of

DOUBTS = {
    filing.GAP: ", though later ones are filed.",
    filing.NEW_REGISTRATION: ". The registration is new, so that may go in its first return.",
    filing.FREQUENCY: ". That is late unless the supplier files quarterly, which the history does not show.",
}


def reasons_for(row: Item, record: Seen, filings: Finding, context: Context) -> Reasons:
    if filings.record:
        yield from of_history(row, record, filings.record, context)
    elif filings.state == PENDING:
        yield Reason(UNCHECKED, "")
    else:
        yield Reason(UNCHECKED, f"Filing history not checked: {WHY.get(filings.why, WHY['bad_reply'])}.")
        yield from still_standing(row, record, filings.last_known, context)


def still_standing(row: Item, record: Seen, older: Seen | None, context: Context) -> Reasons:
    """What an older history held against the supplier counts until a newer one clears it."""
    if older:
        yield from faults_as_of(older, of_history(row, record, older, context))


def of_history(row: Item, record: Seen, history: Seen, context: Context) -> Reasons:
    returns = context.returns(row.gstin, record, history)
    yield from of_supplier(returns, history)
    # Under reverse charge the buyer pays the tax, so the credit does not rest on the supplier's return.
    if row.invoice_date and not row.reverse_charge:
        yield from of_invoice(row.invoice_date, returns, record, history, india_day(context.started_at))
        yield from of_former_scheme(row, month_of(row.invoice_date), returns, record)


def of_supplier(returns: list[filing.Return], history: Seen) -> Reasons:
    # An old gap matters only to an invoice of its own period.
    recent = month_of(date(financial_year(history.checked_on) - 1, 4, 1))
    for form, label in filing.FORMS.items():
        level = NOTE if form == "CMP08" else REVIEW
        of_form = [one for one in returns if one.form == form]
        if overdue := [one for one in of_form if one.standing == filing.OVERDUE]:
            yield Reason(level, f"{label} is overdue for {filing.name_periods(overdue)}.")
        for doubt, explanation in DOUBTS.items():
            if doubted := [one for one in of_form if one.doubt == doubt and one.last >= recent]:
                yield Reason(level, f"The history shows no {label} for {filing.name_periods(doubted)}{explanation}")


def of_invoice(invoiced: date, returns: list[filing.Return], record: Seen, history: Seen, today: date) -> Reasons:
    month = month_of(invoiced)
    own = next((one for one in returns if one.form == "GSTR3B" and one.covers(month)), None)
    if own is None:
        if not any(one.form == "CMP08" and one.covers(month) for one in returns):
            yield from beyond_history(invoiced, returns, record, history, today)
        return
    # The credit is taken to be claimed in the invoice's own financial year.
    file_by = date(financial_year(invoiced) + 1, 9, 30)
    reverse_by = file_by.replace(month=11)
    named = f"GSTR-3B for {own.period}, which covers this invoice,"
    if own.standing == filing.OVERDUE:
        rule = rule_37a(file_by, reverse_by, history.checked_on, today)
        yield Reason(PROBLEM, f"{named} is not filed. {rule}", unfiled=True)
    elif own.standing == filing.IN_DOUBT:
        rule = f"Rule 37A needs it filed by {show(file_by)}, or the credit reversed by {show(reverse_by)}."
        yield Reason(REVIEW, f"{named} is not in the history: ask for proof of filing. {rule}")
    elif own.filed and own.filed > file_by:
        rule = f"Under Rule 37A the credit was to be reversed by {show(reverse_by)}, and can be claimed again."
        yield Reason(REVIEW, f"{named} was filed on {show(own.filed)}, after {show(file_by)}. {rule}")
    elif own.standing == filing.NOT_DUE and own.due < today:
        yield Reason(UNCHECKED, f"{named} fell due on {show(own.due)}, after the history was fetched. Recheck it.")
    elif own.standing == filing.NOT_DUE:
        yield Reason(NOTE, f"{named} is not due until {show(own.due)}.")


def of_former_scheme(row: Item, month: int, returns: list[filing.Return], record: Seen) -> Reasons:
    """The registration shows only today's scheme. A CMP-08 shows that it was a composition dealer at the time."""
    covering = [one for one in returns if one.covers(month)]
    if record.composition or {one.form for one in covering} != {"CMP08"}:
        return
    said = f"It filed CMP-08 for {covering[0].period}, as a composition dealer"
    if row.tax or row.tax_unread:
        yield Reason(REVIEW, f"{said}, and so could not charge GST. Ask when it left the scheme.")
    else:
        yield Reason(NOTE, f"{said}, so its bills of that time carry no credit.")


def rule_37a(file_by: date, reverse_by: date, fetched_on: date, today: date) -> str:
    if fetched_on <= file_by:
        return f"Unless it is filed by {show(file_by)}, Rule 37A has you reverse the credit by {show(reverse_by)}."
    duty = "must be" if today <= reverse_by else "had to be"
    return (
        f"It missed {show(file_by)}, so under Rule 37A the credit {duty} reversed by {show(reverse_by)}. "
        "Claim it again once the supplier files."
    )


def beyond_history(invoiced: date, returns: list[filing.Return], record: Seen, history: Seen, today: date) -> Reasons:
    unregistered = invoiced < (record.registered_on or date.min)
    cancelled = record.cancelled and invoiced > (record.cancelled_on or date.max)
    if unregistered or cancelled:  # no GSTR-3B was owed, which the registration's reasons say
        return
    month = month_of(invoiced)
    period = f"{first_day(month):%b %Y}"
    if month >= month_of(today):  # a cached history can be from the month before
        yield Reason(NOTE, f"The return for {period}, which covers this invoice, is not due yet.")
    elif month > month_of(history.checked_on):
        yield Reason(UNCHECKED, f"The filing history is from {show(history.checked_on)}, before this invoice's month.")
    elif any(one.first < month for one in returns):
        yield Reason(UNCHECKED, f"The filing history does not show which return was owed for {period}.")
    else:
        yield Reason(UNCHECKED, f"The filing history does not reach {period}, so this invoice's return is not checked.")
