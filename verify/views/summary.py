"""The top of a run's page. While the run is going, all of it comes from the run's own tally."""

from typing import Any

from verify import verdicts
from verify.engine import coverage, forecast, recheck, rows, runs
from verify.findings import DEFERRED, FAILED, WHY
from verify.models import Run
from verify.watch import lists, retries

CHANGES_SHOWN = 20
RECHECKS_SHOWN = 5


def of(run: Run) -> dict[str, Any]:
    tally, running = run.tally, run.state == Run.State.RUNNING
    done = run.size - sum(tally.get(key, 0) for key in (("open",) if running else (DEFERRED, FAILED)))
    context = {
        "run": run,
        "running": running,
        "headline": verdicts.headline(tally),
        "stakes": verdicts.stakes(tally),
        "done": done,
        "quarter": 4 * done // run.size,
        "tiles": [
            {"word": word, "label": label, "count": tally.get(word, 0)}
            | {"tax": tally.get(f"tax_{word}", 0), "unread": tally.get(f"unread_{word}", 0)}
            for word, label in zip(verdicts.WORDS[:4], verdicts.LABELS, strict=False)
        ],
    }
    if running:
        return context | {"seconds": forecast.seconds_left(run), "hold_up": forecast.hold_up(run)}
    return context | next_steps(run)


def next_steps(run: Run) -> dict[str, Any]:
    context: dict[str, Any] = {}
    if unanswered := runs.unanswered(run).count():
        whys = set(runs.why_unanswered(run))
        context |= {"unanswered": unanswered, "whys": sorted(WHY[why] for why in whys)}
        context["most"] = unanswered + (runs.unanswered(run).filter(kind="registration").count() * run.with_filings)
        context["next_try"] = retries.next_try(run)
        context["ran_out"] = bool(whys & {"credit", "quota", "misses"})
    if run.tally.get("changed"):
        context["changes"] = rows.changed(run, CHANGES_SHOWN)
    if coverage.is_recheck(run):
        context["coverage"] = coverage.of(run)
        if run.watchlist and context["coverage"].not_newer:
            context["most_if_fresh"] = lists.most_it_costs(run.watchlist, fresh=True)
    context["rechecks"] = list(run.rechecks.defer("sheets").order_by("-created_at")[:RECHECKS_SHOWN])
    if run.tally.get("stale"):
        context["stale"] = recheck.still_stale(run).count()
        context["most_for_stale"] = context["stale"] * run.most_for_each
    return context
