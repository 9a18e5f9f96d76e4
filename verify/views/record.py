"""A supplier's full record, as an opened row and the supplier's page both show it."""

from datetime import datetime
from typing import Any

from verify import filing, filing_grid, gstin
from verify.engine import snapshots
from verify.findings import Seen
from verify.models import Snapshot


def full_record(number: str, record: Seen, histories: list[Seen], known_at: datetime | None = None) -> dict[str, Any]:
    """Due-date extensions count if they were entered by `known_at`; without it, by each history's own time."""
    years = []
    for history in histories:
        extensions = snapshots.extensions(known_at or history.checked_at)
        years += filing_grid.years(filing.returns(number, record, history, extensions), history)
    return {
        "facts": facts(number, Snapshot.objects.defer("raw").get(pk=record.id)),
        "histories": histories,
        "years": filing_grid.fullest(years),
    }


def facts(number: str, snapshot: Snapshot) -> list[tuple[str, Any]]:
    known = {
        "Legal name": snapshot.legal_name,
        "Trade name": snapshot.trade_name,
        "Status": snapshot.status,
        "Taxpayer type": snapshot.taxpayer_type,
        "Registered on": snapshot.registered_on,
        "Cancelled from": snapshot.cancelled_on,
        "Address": snapshot.address,
        "State": gstin.state_of(number),
        "PAN": gstin.pan_of(number),
        **{
            name.replace("e_", "e-", name.startswith("e_")).replace("_", " ").capitalize(): value
            for name, value in snapshot.details.items()
        },
    }
    return [(label, value) for label, value in known.items() if value]
