"""What can be done to a run after it has started."""

from django.contrib.auth.base_user import AbstractBaseUser
from django.db.models import QuerySet
from django.utils import timezone

from billing import holds, ledger, sql
from billing.gate import money
from verify.engine import bell, endings, rows
from verify.findings import DEFERRED, FAILED, NO_RECORD, PENDING
from verify.models import Flight, Lookup, Run


def wind_down(run: Run) -> bool:
    """Defers a group of a stopped run's lookups, and says if more remain. Calls that are out may land."""
    idle = endings.waiting(f"run_id = %s AND {endings.NOT_FLYING} LIMIT %s", run.pk, endings.GROUP)
    endings.give_up(run, idle, DEFERRED, run.stop)
    return len(idle) == endings.GROUP


def cancel(run: Run) -> None:
    more = True
    while more:  # a group at a time, so that other runs keep moving
        with endings.changing(run):
            if more := run.state == Run.State.RUNNING:
                run.stop = "cancelled"
                endings.save(run)
                more = wind_down(run)


def let_go(run: Run) -> None:
    """Releases the run's holds. Its flights stay, so that nobody calls for the same numbers meanwhile."""
    flying = Flight.objects.filter(run_id=run.pk)
    holds.release([hold_id for hold_id in flying.values_list("hold_id", flat=True) if hold_id])
    flying.update(hold_id=None)


def close(run: Run, why: str) -> None:
    """Ends the run now, inside `money()`. An answer that is still on its way is stored and charges nothing."""
    if run.state == Run.State.RUNNING:
        let_go(run)
        for group in sql.chunks(endings.waiting("run_id = %s", run.pk)):
            endings.give_up(run, group, DEFERRED, run.stop or why)
        if run.pending:  # the cache answered a registration, which queued its filings
            close(run, why)


def unanswered(run: Run) -> QuerySet[Lookup]:
    return run.lookups.filter(state__in=[DEFERRED, FAILED]).exclude(why=NO_RECORD)


def why_unanswered(run: Run) -> list[str]:
    """Each cause once, as a key of `findings.WHY`."""
    return list(unanswered(run).values_list("why", flat=True).distinct())


def resume(run: Run, address: str = "") -> None:
    """Asks for the rest outright, so the run's cap is lifted."""
    with endings.changing(run):
        run.credit_cap = None
        run.retries_left = 0
        run.address = address if run.visitor else ""
        restart(run)
    bell.ring()


def restart(run: Run) -> None:
    """Queues its unanswered lookups again and saves it, if there are any. Call it inside `endings.changing`."""
    if run.state != Run.State.DONE or (run.watchlist and run.watchlist.going()):
        return
    gstins = set(unanswered(run).values_list("gstin", flat=True))
    anew = {"why": "", "attempts": 0, "turned_away": 0, "retry_at": 0, "refused_by": "", "failed_by": ""}
    run.asked = run.pending = unanswered(run).update(state=PENDING, **anew)
    if not run.pending:
        return
    run.state, run.started_at, run.stop = Run.State.RUNNING, timezone.now(), ""
    run.deadline = run.finished_at = None
    run.on_trial = run.payer.on_trial()
    run.mail_due = run.watchlist_id is not None  # the list will not report these changes a second time
    rows.refresh(run, gstins)
    run.save()
    for group in sql.chunks(endings.waiting("run_id = %s", run.pk)):
        endings.take_cached(run, group)


def delete(run: Run) -> None:
    with money():
        let_go(run)
        Run.objects.filter(pk=run.pk).delete()


def adopt(visitor: str, user: AbstractBaseUser) -> None:
    """A visitor's runs follow them into their account. None spends credits until it is resumed."""
    for run in Run.objects.filter(visitor=visitor, user=None):
        with endings.changing(run):
            close(run, "signed_in")
            run.user_id, run.visitor, run.address = user.pk, "", ""
            run.account = ledger.account_of(user)
            run.save()
            run.lookups.update(owner=user.pk)
