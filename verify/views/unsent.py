"""Text that was in the form but was not checked, kept until it is submitted or replaced, or expires.

It can run to megabytes, and a session is read for every page. So it has a short-lived session record to itself, and the
browser's session holds only that record's key.
"""

from datetime import timedelta
from typing import Any

from allauth.account.signals import user_signed_up
from django.contrib.auth import SESSION_KEY, user_logged_in
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.sessions.backends.db import SessionStore
from django.dispatch import receiver
from django.http import HttpRequest

from billing import counters
from verify.intake.paste import MAX_CHARACTERS

KEY = "unsent_key"
KEPT_FOR = timedelta(days=3)  # as long as the link that confirms an address works
DAILY_CHARACTERS = 3 * MAX_CHARACTERS  # for a visitor's IP address, since anyone can send these


def keep(request: HttpRequest, text: str) -> bool:
    """Replaces what was kept before. False if this visitor has left too much today."""
    if not text.strip():
        forget(request)
        return True
    if not request.user.is_authenticated:
        allowed = counters.use(f"unsent:{request.META['REMOTE_ADDR']}", DAILY_CHARACTERS, len(text))
        if allowed < len(text):
            return False
    forget(request)
    record = SessionStore()
    record["text"] = text
    if request.user.is_authenticated:
        mark_owner(record, request.user)
    record.set_expiry(KEPT_FOR)
    record.create()
    request.session[KEY] = record.session_key
    return True


def mark_owner(record: SessionStore, user: AbstractBaseUser) -> None:
    """Deleting an account deletes the sessions that have its id.

    The id alone signs nobody in: Django also needs a backend and a password's hash, which this record never has.
    """
    record[SESSION_KEY] = str(user.pk)


@receiver([user_signed_up, user_logged_in])
def claim(request: HttpRequest, user: AbstractBaseUser, **kwargs: Any) -> None:
    """What a visitor left becomes their account's."""
    record = SessionStore(request.session.get(KEY))
    if "text" in record:
        mark_owner(record, user)
        record.save()


def recall(request: HttpRequest) -> str:
    return SessionStore(request.session.get(KEY)).get("text", "")


def forget(request: HttpRequest) -> None:
    if key := request.session.pop(KEY, None):
        SessionStore(key).delete()
