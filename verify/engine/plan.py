"""A list -> a run. The page, the API, the command line and rechecks all start here."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils import timezone

from billing import ledger, sql
from verify.engine import bell, endings, rows, snapshots
from verify.findings import ANSWERED, CACHED, DEFERRED, FAILED, NO_RECORD, NOBODY_FOR, NOT_FOUND, PENDING, Seen
from verify.intake.items import Item, Listing
from verify.models import Run, Upload
from verify.registry import ADAPTERS, samples
from verify.registry.answers import FILINGS, REGISTRATION

Key = tuple[str, str]  # a GSTIN and a kind of lookup


class Pin(NamedTuple):
    state: str
    why: str = ""
    snapshot_id: int | None = None
    seen_at: datetime | None = None  # if the user was given this answer before this run


@dataclass
class Terms:
    max_age: timedelta = snapshots.MAX_AGE
    history_max_age: timedelta = snapshots.LONGEST
    oldest: dict[Key, datetime] = field(default_factory=dict)  # the oldest answer that one lookup accepts
    earlier: dict[Key, int] = field(default_factory=dict)  # snapshots to compare with
    pinned: dict[Key, Pin] = field(default_factory=dict)  # settled already, so never fetched
    rank: dict[str, int] = field(default_factory=dict)  # each number's place in the queue, if not by its tax
    histories_for: set[str] | None = None  # if only some numbers want one

    def not_before(self, run: Run, gstin: str, kind: str) -> datetime:
        if self.oldest and (gstin, kind) in self.oldest:
            return self.oldest[gstin, kind]
        return run.created_at - (self.history_max_age if kind == FILINGS else self.max_age)


def can_fetch(kind: str) -> bool:
    return any(kind in ADAPTERS[config.name].calls_for for config in settings.PROVIDERS)


def submit(run: Run, listing: Listing, terms: Terms | None = None, upload: Upload | None = None) -> Run:
    """Saves `run` with its rows and lookups; as a draft, if `upload` is given.

    If its submission was seen before, or its watchlist is being rechecked already, that run is returned instead.
    """
    if first := twin_of(run):
        return first
    terms = terms or Terms()
    run.account = ledger.account_of(run.user) if run.user else None
    run.on_trial, run.size = run.payer.on_trial(), len(listing.items)
    run.sheets, run.own_gstin = listing.sheets, listing.own_gstin
    run.customers, run.from_portal = listing.customers, listing.from_portal
    if run.customers:  # no verdict on a customer uses its returns
        run.with_filings = False
    pins = all_pins(run, listing.items, terms)
    seen = snapshots.load([*(pin.snapshot_id for pin in pins.values()), *terms.earlier.values()])
    lookups = lookups_for(run, pins, seen, terms)
    run.asked = run.pending = sum(lookup.state == PENDING for lookup in lookups)
    run.free = sum(lookup.state in ANSWERED for lookup in lookups)
    run.state = Run.State.DRAFT if upload else Run.State.RUNNING
    values = rows.build(run, listing.items, rows.findings_from(lookups, seen))
    if run.with_filings:  # in the API, each item asks for itself
        run.tally["without_filing"] = sum((gstin, FILINGS) not in pins for gstin, _ in pins)
    try:
        with transaction.atomic():
            run.save()
            rows.insert(run, values)
            insert_lookups(run, lookups, pins, terms)
            if upload:
                upload.run = run
                upload.save()
            elif not run.pending:
                endings.finish(run)
    except IntegrityError:
        if first := twin_of(run):
            return first
        raise
    bell.ring()
    return run


def twin_of(run: Run) -> Run | None:
    submitted = Run.objects.filter(submission=run.submission).first() if run.submission else None
    return submitted or (run.watchlist.going() if run.watchlist else None)


def most_it_costs(run: Run, items: list[Item], terms: Terms) -> int:
    pending = Counter(kind for (_, kind), pin in all_pins(run, items, terms).items() if pin.state == PENDING)
    return pending[REGISTRATION] * run.most_for_each + pending[FILINGS]


def lookups_for(run: Run, pins: dict[Key, Pin], seen: dict[int | None, Seen], terms: Terms) -> list[rows.Asked]:
    """Adds to `seen` the answers that would stand if a recheck got none."""
    unanswered = [key for key in terms.earlier if key in pins and not pins[key].snapshot_id]
    last_known = {key: hit.id for key, hit in snapshots.newest(unanswered).items()}
    seen |= snapshots.load(last_known.values())
    active_at = last_seen_active(run, pins, seen, terms)
    lookups = []
    for key, pin in pins.items():
        gstin, kind = key
        lookup = rows.Asked(
            gstin=gstin,
            kind=kind,
            state=pin.state,
            why=pin.why,
            snapshot_id=pin.snapshot_id,
            earlier_id=terms.earlier.get(key),
            last_known_id=last_known.get(key),
            active_at=active_at.get(gstin),
        )
        lookups.append(lookup)
    return lookups


def most_tax_first(items: list[Item]) -> list[str]:
    tax: dict[str, int] = {}
    for item in items:
        if item.gstin:
            tax[item.gstin] = tax.get(item.gstin, 0) + (item.tax or 0)
    return sorted(tax, key=lambda gstin: -abs(tax[gstin]))


def all_pins(run: Run, items: list[Item], terms: Terms) -> dict[Key, Pin]:
    """How each lookup stands before any call, in the order in which credits go to them."""
    gstins = most_tax_first(items)
    if terms.rank:
        gstins.sort(key=lambda gstin: terms.rank.get(gstin, 0))
    registrations = dict(pins_for(run, gstins, REGISTRATION, terms))
    if not run.with_filings:
        return registrations
    wanted = set(gstins) if terms.histories_for is None else terms.histories_for
    owing = snapshots.owing_returns({gstin: registrations[gstin, REGISTRATION].snapshot_id for gstin in wanted})
    histories = dict(pins_for(run, owing, FILINGS, terms))
    pins = {}
    for gstin in gstins:
        pins[gstin, REGISTRATION] = registrations[gstin, REGISTRATION]
        if gstin in wanted:
            pins[gstin, FILINGS] = histories.get((gstin, FILINGS), Pin(DEFERRED, NO_RECORD))
    return pins


def pins_for(run: Run, gstins: list[str], kind: str, terms: Terms) -> Iterator[tuple[Key, Pin]]:
    cache = snapshots.cached(gstins, kind)
    otherwise = Pin(PENDING) if can_fetch(kind) else Pin(FAILED, NOBODY_FOR[kind])
    for gstin in gstins:
        key, hit, not_before = (gstin, kind), cache.get(gstin), terms.not_before(run, gstin, kind)
        pin = terms.pinned.get(key)
        if pin and pin.snapshot_id:
            hit = None
        elif gstin in samples.NUMBERS:
            hit = snapshots.sample(gstin, kind, not_before)
        if hit and hit.checked_at >= not_before:
            pin = Pin(CACHED if hit.found else NOT_FOUND, "", hit.id)
        yield key, pin or otherwise


def last_seen_active(run: Run, pins: dict[Key, Pin], seen: dict[int | None, Seen], terms: Terms) -> dict[str, datetime]:
    """The buyer's evidence if a registration is later cancelled with back effect. Only an earlier sighting is any."""
    now = timezone.now()
    cut_off = {}
    for (gstin, kind), pin in pins.items():
        if kind == REGISTRATION and not pin.snapshot_id:
            cut_off[gstin] = now
        elif kind == REGISTRATION and seen[pin.snapshot_id].cancelled:
            cut_off[gstin] = seen[pin.snapshot_id].checked_at
    times = [(gstin, seen[pk].checked_at) for (gstin, _), pk in terms.earlier.items() if seen[pk].active]
    for group in sql.chunks(list(cut_off) if run.user_id else []):
        times += sql.fetch(
            "SELECT l.gstin, s.checked_at FROM verify_lookup l JOIN verify_snapshot s ON s.id = l.snapshot_id "
            "WHERE l.gstin IN (%s) AND l.owner = %s AND s.status = 'Active' GROUP BY l.gstin, s.id",
            group,
            run.user_id,
        )
    sightings = sorted((gstin, sql.aware(moment)) for gstin, moment in times if gstin in cut_off)
    return {gstin: moment for gstin, moment in sightings if moment <= cut_off[gstin]}


def insert_lookups(run: Run, lookups: list[rows.Asked], pins: dict[Key, Pin], terms: Terms) -> None:
    owner = None if run.state == Run.State.DRAFT else run.user_id  # a preview shows no answers
    columns = ", ".join(["run_id", "owner", "priority", "not_before", "seen_at", *rows.Asked._fields])
    values = []
    for priority, (lookup, pin) in enumerate(zip(lookups, pins.values(), strict=True)):
        not_before = terms.not_before(run, lookup.gstin, lookup.kind)
        values.append((run.pk, owner, priority, not_before, pin.seen_at or run.created_at, *lookup))
    sql.insert("verify_lookup", columns, values)
