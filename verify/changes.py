"""What changed for a supplier since the answer that its list saw last."""

import re
from collections.abc import Iterator

from rapidfuzz import fuzz, utils

from verify import filing, names
from verify.dates import show
from verify.findings import Finding, Seen

# The gravest first.
BACK_EFFECT, CANCELLED, SUSPENDED, STATUS, COMPOSITION, OVERDUE, RESTORED, RENAMED, MOVED = range(1, 10)

Changes = Iterator[tuple[int, str]]


def changes(
    gstin: str, finding: Finding, extensions: filing.Extensions, watching: bool = False
) -> list[tuple[int, str]]:
    before, now = finding.earlier, finding.seen
    if watching and now and not before and not now.active:  # nothing to compare with, but it must be heard
        return [(STATUS, f"First check: {now.status or 'no status given' if now.found else 'not in the registry'}.")]
    if not before or not now or now.checked_at < before.checked_at:
        return []
    if not (before.found and now.found):
        if before.found == now.found:
            return []
        if now.found:
            return [(STATUS, f"Now in the registry, as “{now.status}”.")]
        return [(STATUS, "No longer found in the registry.")]
    found = [*of_status(before, now, finding), *of_particulars(before, now)]
    if (filings := finding.filings) and filings.record:
        found += of_returns(gstin, now, filings.earlier, filings.record, extensions)
    return sorted(found)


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
    known = filing.overdue(gstin, record, before, extensions) if before and before.found else []
    covered = {(one.form, month) for one in known for month in range(one.first, one.last + 1)}
    new = [one for one in filing.overdue(gstin, record, now, extensions) if (one.form, one.last) not in covered]
    if new:
        yield (OVERDUE, f"Newly overdue: {', '.join(f'{filing.FORMS[one.form]} for {one.period}' for one in new)}.")
