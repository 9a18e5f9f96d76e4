from verify.models.keys import ApiKey
from verify.models.operations import Flight, Lease, Provider, ProviderDay
from verify.models.registry import Extension, Snapshot
from verify.models.runs import Lookup, Row, Run, Upload
from verify.models.watchlists import Watched, Watchlist

__all__ = [
    "ApiKey", "Extension", "Flight", "Lease", "Lookup", "Provider", "ProviderDay", "Row", "Run", "Snapshot",
    "Upload", "Watched", "Watchlist",
]  # fmt: skip
