"""Keeps each row's stored outcome and verdict, and the run's tally of them, true to its lookups."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import fields
from operator import attrgetter
from typing import Any, NamedTuple

from django.db.models import QuerySet

from billing import sql
from verify import verdicts
from verify.changes import changes
from verify.engine import snapshots
from verify.findings import ANSWERED, BLANK, DUPLICATE, INVALID, NO_RECORD, Finding, Seen
from verify.intake.items import Item
from verify.models import Row, Run
from verify.reasons import UNCHECKED, Context
from verify.registry.answers import REGISTRATION

log = logging.getLogger(__name__)


class Mark(NamedTuple):
    outcome: str
    open: bool
    verdict: int
    reasons: str
    partial: bool
    unfiled: bool
    stale: bool
    change_rank: int
    change: str


class Asked(NamedTuple):
    """The columns of a lookup that make a finding."""

    gstin: str
    kind: str
    state: str
    why: str
    snapshot_id: int | None
    earlier_id: int | None
    last_known_id: int | None
    active_at: Any
    by_quota: bool = False

    @property
    def snapshot_ids(self) -> tuple[int | None, ...]:
        return self.snapshot_id, self.earlier_id, self.last_known_id


class Shown(NamedTuple):
    id: int
    position: int
    first: bool
    item: Item
    mark: Mark
    finding: Finding | None

    @property
    def cost(self) -> int:
        """The first row with a GSTIN carries it."""
        return self.finding.cost if self.finding and self.first else 0


ITEM = [field.name for field in fields(Item)]
COLUMNS = ", ".join(["position", "first", *ITEM, *Mark._fields])
SET_MARK = ", ".join(f"{name} = %s" for name in Mark._fields)
WORST_FIRST = ("verdict", "-weight", "position")
item_values = attrgetter(*ITEM)


def context_of(run: Run) -> Context:
    extensions = snapshots.extensions(run.started_at) if run.with_filings else {}
    return Context(run.started_at, run.customers, run.from_portal, extensions, run.watchlist_id is not None)


def findings_from(lookups: list[Asked], seen: dict[int | None, Seen]) -> dict[str, Finding]:
    findings: dict[str, Finding] = {}
    histories: dict[str, Finding] = {}
    for gstin, kind, state, why, snapshot_id, earlier_id, last_known_id, active_at, by_quota in lookups:
        active_at = active_at and sql.aware(active_at)
        last_known = seen.get(last_known_id or earlier_id)
        finding = Finding(state, why, seen.get(snapshot_id), seen.get(earlier_id), active_at, by_quota, last_known)
        (findings if kind == REGISTRATION else histories)[gstin] = finding
    for gstin, history in histories.items():
        owes_no_returns = findings[gstin].seen and history.why == NO_RECORD
        if not owes_no_returns:
            findings[gstin].filings = history
    return findings


def findings_of(run: Run, gstins: Iterable[str]) -> dict[str, Finding]:
    query = f"SELECT {', '.join(Asked._fields)} FROM verify_lookup WHERE gstin IN (%s) AND run_id = %s"
    groups = sql.chunks(list(set(gstins)))
    lookups = [Asked(*lookup) for group in groups for lookup in sql.fetch(query, group, run.pk)]
    return findings_from(lookups, snapshots.load([pk for one in lookups for pk in one.snapshot_ids]))


def read(run: Run, condition: str, *values: Any) -> list[Shown]:
    """The rows that meet a condition, in input order, each with its finding."""
    query = f"SELECT id, {COLUMNS} FROM verify_row WHERE run_id = %s AND {condition}"
    stored, split = sorted(sql.fetch(query, run.pk, *values), key=lambda row: row[1]), 3 + len(ITEM)
    items = [Item(*row[3:split]) for row in stored]
    findings = findings_of(run, (item.gstin for item in items))
    return [
        Shown(row[0], row[1], row[2], item, Mark(*row[split:]), findings.get(item.gstin))
        for row, item in zip(stored, items, strict=True)
    ]


def at(run: Run, positions: list[int]) -> list[Shown]:
    by_position = {row.position: row for row in read(run, "position IN (%s)", positions)} if positions else {}
    return [by_position[position] for position in positions if position in by_position]


def in_order(run: Run, ordered: QuerySet[Row]) -> Iterator[Shown]:
    for group in sql.chunks(list(ordered.values_list("position", flat=True))):
        yield from at(run, group)


def changed(run: Run, limit: int) -> list[Shown]:
    """The gravest first."""
    return list(in_order(run, run.rows.filter(change_rank__gt=0).order_by("change_rank", "position")[:limit]))


def every(run: Run) -> Iterator[Shown]:
    for start in range(1, run.size + 1, 2000):
        yield from read(run, "position BETWEEN %s AND %s", start, start + 1999)


def mark(item: Item, first: bool, finding: Finding | None, context: Context) -> Mark:
    try:
        verdict = verdicts.judge(item, finding, context)
        changed = changes(item.gstin, finding, context.extensions, context.watching) if finding and first else []
    except Exception:  # one row must not hold up the answers that are settled with it
        log.exception("A row could not be judged")
        verdict = verdicts.Verdict(UNCHECKED, ["This row could not be judged. Read its record."])
        changed = []
    judged = (verdict.level, "\n".join(verdict.reasons), verdict.partial, verdict.unfiled)
    if finding is None:
        return Mark(INVALID if item.fault else BLANK, False, *judged, False, 0, "")
    outcome = DUPLICATE if not first and finding.state in ANSWERED else finding.state
    stale = first and verdicts.is_stale(finding, context)
    change = (changed[0][0], "\n".join(text for _, text in changed)) if changed else (0, "")
    return Mark(outcome, finding.open, *judged, stale, *change)


def count(tally: Counter[str], item: Item, mark: Mark, sign: int) -> None:
    word = verdicts.WORDS[mark.verdict]
    tally[mark.outcome] += sign
    if word:
        tally[word] += sign
        if item.tax is not None:
            tally[f"tax_{word}"] += sign * item.tax
            tally["taxed"] += sign
        elif item.tax_unread:
            tally[f"unread_{word}"] += sign
    elif item.tax:
        tally["tax_blank"] += sign * item.tax
    if mark.partial:
        tally["partial"] += sign
    if mark.unfiled:
        tally["unfiled"] += sign
        tally["tax_unfiled"] += sign * (item.tax or 0)
    if mark.open:
        tally["open"] += sign
    if mark.stale:
        tally["stale"] += sign
    if mark.change:
        tally["changed"] += sign


def build(run: Run, items: list[Item], findings: dict[str, Finding]) -> list[tuple[Any, ...]]:
    """The values for `insert`. Sets the run's tally."""
    context, tally, met, rows = context_of(run), Counter[str](), {""}, []
    for position, item in enumerate(items, 1):
        first = item.gstin not in met
        met.add(item.gstin)
        marked = mark(item, first, findings.get(item.gstin), context)
        count(tally, item, marked, 1)
        rows.append((abs(item.tax or 0), position, first, *item_values(item), *marked))
    tally["samples"] = sum(1 for finding in findings.values() if finding.seen and finding.seen.sample)
    run.tally = dict(tally)
    return rows


def insert(run: Run, rows: list[tuple[Any, ...]]) -> None:
    for group in sql.chunks(rows):
        sql.insert("verify_row", f"run_id, weight, {COLUMNS}", [(run.pk, *row) for row in group])


def refresh(run: Run, gstins: Collection[str]) -> None:
    """Judges these numbers' rows again. Call it inside `money()`, and save the run's tally."""
    context, tally = context_of(run), Counter(run.tally)
    for group in sql.chunks(list(gstins)):
        by_mark = defaultdict(list)
        for row in read(run, "gstin IN (%s)", group):
            marked = mark(row.item, row.first, row.finding, context)
            if marked != row.mark:
                count(tally, row.item, row.mark, -1)
                count(tally, row.item, marked, 1)
                by_mark[marked].append(row.id)
        for marked, ids in by_mark.items():
            for some in sql.chunks(ids):
                sql.change(f"UPDATE verify_row SET {SET_MARK} WHERE id IN (%s)", *marked, some)
    run.tally = dict(tally)
