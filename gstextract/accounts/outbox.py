"""Mail that nobody is waiting for on a page. It is stored with its cause, and kept until it is sent.

A crash just after sending repeats a mail, which is better than losing one.
"""

import logging
from collections.abc import Iterable
from datetime import timedelta

from django.core.mail import EmailMessage
from django.utils import timezone

from gstextract.accounts.models import QueuedMail

log = logging.getLogger(__name__)

CLAIM = timedelta(minutes=5)  # how long other processes leave a mail to the one that is sending it
LONGEST_WAIT = timedelta(hours=1)
KEEP_TRYING = timedelta(days=7)


def add(to: str, subject: str, body: str) -> QueuedMail:
    return QueuedMail.objects.create(to=to, subject=f"[GSTExtract] {subject}", body=body)


def send_due() -> None:
    send_each(QueuedMail.objects.filter(due_at__lte=timezone.now()).order_by("due_at")[:100])


def send_each(mails: Iterable[QueuedMail]) -> None:
    for mail in mails:
        if not send(mail):
            return  # the server is probably down, and each try can take its whole timeout


def send(mail: QueuedMail) -> bool:
    """False if the mail server failed. Never call it inside a transaction."""
    this = QueuedMail.objects.filter(pk=mail.pk)
    if not this.filter(due_at=mail.due_at).update(due_at=timezone.now() + CLAIM):
        return True  # another process has it
    try:
        EmailMessage(mail.subject, mail.body, to=[mail.to]).send()
    except OSError as error:
        postpone(mail, error)
        return False
    except Exception as error:
        postpone(mail, error)
        return True  # the fault is in this mail, so the next can still go
    this.delete()
    return True


def postpone(mail: QueuedMail, error: Exception) -> None:
    this = QueuedMail.objects.filter(pk=mail.pk)
    now = timezone.now()
    if now - mail.created_at >= KEEP_TRYING:
        log.error("Giving up on the mail “%s”: %r", mail.subject, error)
        this.delete()
        return
    log.error("The mail “%s” was not sent, and will be tried again: %r", mail.subject, error)
    wait = min(timedelta(minutes=mail.failures), LONGEST_WAIT)
    this.update(due_at=now + wait, failures=mail.failures + 1)
