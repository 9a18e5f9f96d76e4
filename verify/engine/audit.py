"""The money rules that tie runs to billing, added to billing's own."""

import time

from django.conf import settings
from django.db.models import Exists, OuterRef

from billing import audit
from billing.audit import Checks, count_of
from billing.models import Entry, Hold
from verify.findings import CHARGED, PENDING
from verify.models import Flight, Lease, Lookup, Run


def checks() -> Checks:
    charged = Lookup.objects.filter(state=CHARGED)
    of_run = Lookup.objects.filter(run=OuterRef("pk"))
    flying = Flight.objects.filter(hold_id=OuterRef("pk"))
    alive = Lease.objects.filter(name=OuterRef("dispatcher"), until__gt=time.time() - 10 * settings.LEASE_SECONDS)
    charges = Entry.objects.filter(reference=OuterRef("key"), kind=Entry.Kind.CHARGE)
    open_holds = Hold.objects.filter(state=Hold.State.OPEN)
    return audit.checks() | {
        "A charged lookup has no record": charged.exclude(snapshot__found=True),
        # A quota's holds are purged with the IP address they name.
        "A charged lookup has no spent hold": charged.exclude(hold__state=Hold.State.SPENT).exclude(
            hold=None, by_quota=True
        ),
        "A lookup that was not charged has a hold": Lookup.objects.filter(hold__isnull=False).exclude(state=CHARGED),
        "A run's cost differs from its charged lookups": Run.objects.exclude(
            credits=count_of(of_run.filter(state=CHARGED, by_quota=False))
        ),
        "A run's cost differs from the ledger": Run.objects.exclude(credits=count_of(charges)),
        "A run miscounts its waiting lookups": Run.objects.exclude(pending=count_of(of_run.filter(state=PENDING))),
        "A finished run has lookups waiting": Run.objects.filter(state=Run.State.DONE, pending__gt=0),
        "An open hold has no call": open_holds.filter(~Exists(flying)),
        "An open hold has lost its dispatcher": open_holds.filter(Exists(flying.filter(~Exists(alive)))),
    }


def mismatches() -> dict[str, list[int]]:
    """What is wrong -> the ids of the first few rows that it is wrong with."""
    found = {wrong: list(rows.values_list("pk", flat=True)[:10]) for wrong, rows in checks().items()}
    return {wrong: ids for wrong, ids in found.items() if ids}
