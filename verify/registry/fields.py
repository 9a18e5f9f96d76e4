"""Reading the fields of a reply, whichever provider sent it."""

from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import Any

from verify.dates import financial_year, india_day, read_date
from verify.registry.answers import Ask, Failure, Fault, Found
from verify.text import one_line, whole_number

EMPTY = {"", "NA", "N/A", "NULL", "-"}
ADDRESS_PARTS = ("flno", "bno", "bnm", "st", "loc", "locality", "dst", "stcd", "pncd")
MAIN_FIELDS = ("legal_name", "trade_name", "status", "taxpayer_type", "address")


def dig(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(filter(None, map(text, value)))[:4000]
    if isinstance(value, dict):
        return address(value)
    line = "" if value is None or isinstance(value, bool) else one_line(str(value), 1000)
    return "" if line.upper() in EMPTY else line


def whole(value: Any) -> int | None:
    return whole_number(text(value))


def day(value: Any) -> date | None:
    """An unreadable date fails the answer: taking it for empty could hide a cancellation."""
    written = text(value)
    if not written or "1800" in written[:10]:
        return None
    if read := read_date(written):
        return read
    raise Failure(Fault.BAD, "an unreadable date", maybe_billed=True)


def joined(parts: Iterable[Any]) -> str:
    """Address parts often repeat one another."""
    kept: dict[str, str] = {}
    for part in map(text, parts):
        for piece in filter(None, map(str.strip, part.split(","))):
            kept.setdefault(piece.casefold(), piece)
    return ", ".join(kept.values())


def address(place: dict[str, Any]) -> str:
    """GSTN's address: one line, or parts that are flat or under `addr`."""
    parts = place["addr"] if isinstance(place.get("addr"), dict) else place
    return text(place.get("adr") or place.get("address")) or joined(parts.get(key) for key in ADDRESS_PARTS)


def registration(ask: Ask, raw: Any, data: Any, **keys: str) -> Found:
    """`keys` gives the provider's name for each of our fields."""
    if text(dig(data, "gstin")).upper() != ask.gstin:
        raise Failure(Fault.BAD, "a record for another GSTIN", maybe_billed=True)
    values = {ours: data.get(theirs) for ours, theirs in keys.items()}
    found = Found(raw, *(text(values.pop(name)) for name in MAIN_FIELDS))  # type: ignore[arg-type]
    if not (found.legal_name or found.trade_name):
        raise Failure(Fault.BAD, "a record with no name", maybe_billed=True)
    found.registered_on, found.cancelled_on = day(values.pop("registered")), day(values.pop("cancelled"))
    found.details = {name: line for name, value in values.items() if (line := text(value))}
    return found


def last_financial_year() -> int:
    return financial_year(india_day(datetime.now(UTC))) - 1


def filed_returns(rows: Any) -> list[list[str]]:
    """[form, period as YYYY-MM, date filed] for each. A row that cannot be read would look overdue."""
    if not isinstance(rows, list):
        raise Failure(Fault.BAD, "an unreadable filing history", maybe_billed=True)
    returns = []
    for row in rows:
        form = text(dig(row, "rtntype")).upper().replace("-", "").replace(" ", "")
        if form not in ("GSTR1", "GSTR3B", "CMP08") or text(row.get("status")).lower() not in ("filed", ""):
            continue
        period, filed = text(row.get("ret_prd")).zfill(6), day(row.get("dof"))
        if not (filed and len(period) == 6 and period.isdigit() and "01" <= period[:2] <= "12"):
            raise Failure(Fault.BAD, "an unreadable filing history", maybe_billed=True)
        returns.append([form, f"{period[2:]}-{period[:2]}", filed.isoformat()])
    return returns
