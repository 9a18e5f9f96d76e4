"""What changed for a supplier since the answer that its list saw last."""

import re
from collections.abc import Iterator
from itertools import groupby

from rapidfuzz import fuzz, utils

from verify import filing, names
from verify.dates import show
from verify.findings import Finding, Seen

# The gravest first.
BACK_EFFECT, CANCELLED, SUSPENDED, STATUS, COMPOSITION, OVERDUE, RESTORED, RENAMED, MOVED, FILED = range(1, 11)

Changes = Iterator[tuple[int, str]]


def changes(
    gstin: str, finding: Finding, extensions: filing.Extensions, watching: bool = False
) -> list[tuple[int, str]]:
    found = list(of_registration(finding, watching))
    if finding.record and finding.filings and finding.history:
        before = finding.filings.earlier
        if before or watching:
            found += of_returns(gstin, finding.record, before, finding.history, extensions)
    return sorted(found)


def of_registration(finding: Finding, watching: bool) -> Changes:
    before = finding.earlier
    now = finding.seen
    if now is None:
        return
    if before is None:
        if watching and not now.active:  # nothing to compare with, but it must be heard
            status = now.status or "no status given"
            yield STATUS, f"First check: {status}." if now.found else "First check: not in the registry."
    elif now.checked_at < before.checked_at:
        return
    elif before.found and now.found:
        yield from of_status(before, now, finding)
        yield from of_particulars(before, now)
    elif now.found:
        yield STATUS, f"Now in the registry, as “{now.status}”."
    elif before.found:
        yield STATUS, "No longer found in the registry."


def of_status(before: Seen, now: Seen, finding: Finding) -> Changes:
    since = f" from {show(now.cancelled_on)}" if now.cancelled_on else ""
    redated = now.cancelled_on is not None and now.cancelled_on != before.cancelled_on
    if now.cancelled and (not before.cancelled or redated):
        if active_on := finding.back_effect:
            yield BACK_EFFECT, f"Cancelled with back effect{since}; it showed Active on {show(active_on)}."
        else:
            yield (CANCELLED, f"The cancellation now runs{since}." if before.cancelled else f"Cancelled{since}.")
    elif now.cancelled or now.status.lower() == before.status.lower():
        return
    elif now.suspended:
        yield SUSPENDED, "Suspended."
    elif now.active and before.status:
        yield RESTORED, f"Restored to Active; it was “{before.status}”."
    elif not now.active:
        yield STATUS, f"The status is now “{now.status or 'not given'}”; it was “{before.status}”."


def of_particulars(before: Seen, now: Seen) -> Changes:
    """A field that one answer lacks, or that two providers spell differently, has not changed."""
    if before.taxpayer_type and now.taxpayer_type and before.composition != now.composition:
        yield (COMPOSITION, "Moved to the composition scheme." if now.composition else "Left the composition scheme.")
    for old, new in dict.fromkeys([(before.legal_name, now.legal_name), (before.trade_name, now.trade_name)]):
        if old and new and not names.same(old, new):
            yield RENAMED, f"Renamed from {old} to {new}."
    if before.address and now.address and moved(before, now):
        yield MOVED, f"Moved from {before.address} to {now.address}."


def moved(before: Seen, now: Seen) -> bool:
    old_pin, new_pin = (re.findall(r"\b\d{6}\b", seen.address)[-1:] for seen in (before, now))
    likeness = fuzz.token_set_ratio(before.address, now.address, processor=utils.default_process)
    return bool(old_pin and new_pin and old_pin != new_pin) or likeness < (100 if before.source == now.source else 80)


def of_returns(gstin: str, record: Seen, before: Seen | None, now: Seen, extensions: filing.Extensions) -> Changes:
    if before and before.checked_at >= now.checked_at:
        return
    returns = filing.returns(gstin, record, now, extensions)
    known = filing.returns(gstin, record, before, extensions) if before else []
    missed = months_of([one for one in known if one.missed])
    # A doubt that turns into a default is news. A default that turns into a doubt is not.
    already_told = {
        filing.OVERDUE: months_of([one for one in known if one.standing == filing.OVERDUE]),
        filing.IN_DOUBT: missed,
    }
    lead = "Newly" if before else "First check of filing,"
    for standing, told in already_told.items():
        if new := [one for one in returns if one.standing == standing and (one.form, one.last) not in told]:
            yield OVERDUE, f"{lead} {standing}: {listed(new)}."
    if filed := [one for one in returns if one.filed and (one.form, one.last) in missed]:
        yield FILED, f"Now filed: {listed(filed)}."


def months_of(returns: list[filing.Return]) -> set[tuple[str, int]]:
    """Each form with each month that it covers."""
    return {(one.form, month) for one in returns for month in range(one.first, one.last + 1)}


def listed(returns: list[filing.Return]) -> str:
    by_form = groupby(returns, key=lambda one: filing.FORMS[one.form])
    return ", ".join(f"{form} for {filing.name_periods(list(of_form))}" for form, of_form in by_form)
