"""The email after a watchlist's recheck: sent if something changed or was left unchecked, and never lost."""

import logging
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.signing import Signer
from django.db.models import Q
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from verify.engine import coverage, rows, runs
from verify.findings import WHY
from verify.models import Run, Watchlist
from verify.reasons import UNCHECKED
from verify.text import counted, grouped
from verify.verdicts import filing_notice
from verify.watch import retries

log = logging.getLogger(__name__)
SIGNER = Signer(salt="unsubscribe")
LISTED = 50
SENDING_TAKES = timedelta(minutes=2)  # at most; after that, whoever was sending has died
LONGEST_WAIT = timedelta(hours=1)
KEEP_TRYING = timedelta(30)


def send_due() -> None:
    due = Run.objects.filter(mail_due=True, state=Run.State.DONE, mail_at__lte=timezone.now())
    for run in due.select_related("watchlist__user").order_by("mail_at"):
        try:
            send(run)
        except Exception as error:
            log.error("The email for a recheck was not sent: %r", error, exc_info=not isinstance(error, OSError))
            put_off(run)
            return  # the mail server may hang on the others too, so they wait for the next round


def send(run: Run) -> None:
    """The run stays due until its mail has gone, so a crash can repeat a mail but cannot lose one."""
    news = {"changed": run.tally.get("changed", 0), "retrying": retries.next_try(run) is not None}
    message = None
    if run.watchlist and run.watchlist.emails and worth_telling(run, news):
        message = compose(run, run.watchlist)
    # If it has been resumed since it was read, it is due again when it finishes.
    as_read = Run.objects.filter(pk=run.pk, mail_due=True, finished_at=run.finished_at)
    if not as_read.filter(mail_at=run.mail_at).update(mail_at=timezone.now() + SENDING_TAKES):
        return
    if message:
        message.send()
    as_read.update(mail_due=False, mailed=news if message else run.mailed, mail_at=timezone.now())


def put_off(run: Run) -> None:
    """The longer it has been failing, the longer the wait."""
    now = timezone.now()
    age = now - (run.finished_at or now)
    Run.objects.filter(pk=run.pk).update(mail_at=now + min(age / 4, LONGEST_WAIT), mail_due=age < KEEP_TRYING)


def left_unchecked(run: Run) -> int:
    return run.tally.get("unchecked", 0) + run.tally.get("partial", 0)


def worth_telling(run: Run, news: dict[str, Any]) -> bool:
    if run.mailed:  # after a retry: more changes, or how the retries ended
        return news != run.mailed
    return bool(news["changed"] or (left_unchecked(run) and run.stop != "cancelled"))


def subject(run: Run, whys: set[str]) -> str:
    parts = []
    if changed := run.tally.get("changed"):
        parts.append(f"{counted(changed, 'supplier')} changed")
    if unchecked := left_unchecked(run):
        how = "not fully checked" if run.tally.get("partial") else "not checked"
        parts.append(f"{grouped(unchecked)} {how}")
    if "credit" in whys:
        parts.append("credits ran out")
    return ", ".join(parts) or "the recheck is now complete"


def compose(run: Run, watchlist: Watchlist) -> EmailMessage:
    whys = set(runs.why_unanswered(run))
    unchecked = run.rows.filter(Q(verdict=UNCHECKED) | Q(partial=True)).order_by(*rows.WORST_FIRST)
    stop_url = settings.BASE_URL + reverse("unsubscribe", args=[SIGNER.sign(str(watchlist.pk))])
    context = {
        "run": run,
        "coverage": coverage.of(run),
        "filing_notice": filing_notice(run.with_filings, run.customers, run.tally),
        "changes": rows.changed(run, LISTED),
        "more_changes": max(0, run.tally.get("changed", 0) - LISTED),
        "unchecked": list(rows.in_order(run, unchecked[:LISTED])),
        "more_unchecked": max(0, left_unchecked(run) - LISTED),
        "whys": sorted(WHY[why] for why in whys),
        "capped": "cap" in whys,
        "next_try": retries.next_try(run),
        "base_url": settings.BASE_URL,
        "stop_url": stop_url,
    }
    return EmailMessage(
        f"{watchlist.name}: {subject(run, whys)}",
        render_to_string("verify/recheck_email.txt", context),
        to=[watchlist.user.email],
        headers={"List-Unsubscribe": f"<{stop_url}>", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click"},
    )
