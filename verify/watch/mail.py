"""One email for a recheck, and only if something changed or its credits ran out."""

import logging
from datetime import timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.signing import Signer
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from verify.engine import rows, runs
from verify.models import Run, Watchlist
from verify.text import counted

log = logging.getLogger(__name__)
SIGNER = Signer(salt="unsubscribe")
CHANGES_LISTED = 50
KEEP_TRYING = timedelta(2)


def send_due() -> None:
    for run in Run.objects.filter(mail_due=True, state=Run.State.DONE).select_related("watchlist__user"):
        this = Run.objects.filter(pk=run.pk)
        if not this.filter(mail_due=True).update(mail_due=False) or not (run.watchlist and run.watchlist.emails):
            continue
        try:
            send(run, run.watchlist)
        except OSError as error:
            log.error("The email for a recheck was not sent: %r", error)
            this.filter(finished_at__gt=timezone.now() - KEEP_TRYING).update(mail_due=True)


def send(run: Run, watchlist: Watchlist) -> None:
    changed, short = (run.tally.get("changed", 0), runs.unanswered(run).filter(why__in=["credit", "cap"]).count())
    if not changed and not short:
        return
    news = [f"{counted(changed, 'supplier')} changed"] * bool(changed) + ["credits ran out"] * bool(short)
    stop_url = settings.BASE_URL + reverse("unsubscribe", args=[SIGNER.sign(str(watchlist.pk))])
    context = {"run": run, "short": short, "changes": rows.changed(run, CHANGES_LISTED), "stop_url": stop_url}
    context |= {"more": max(0, changed - CHANGES_LISTED), "base_url": settings.BASE_URL}
    EmailMessage(
        f"{watchlist.name}: {', '.join(news)}",
        render_to_string("verify/recheck_email.txt", context),
        to=[watchlist.user.email],
        headers={"List-Unsubscribe": f"<{stop_url}>", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click"},
    ).send()
