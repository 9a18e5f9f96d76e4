"""Text that was in the form but was not checked, kept until its owner comes back to it.

It can run to megabytes, and a session is read for every page. So it has a short-lived session record to itself, and the
browser's session holds only that record's key.
"""

from datetime import timedelta

from django.contrib.sessions.backends.db import SessionStore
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
    record.set_expiry(KEPT_FOR)
    record.create()
    request.session[KEY] = record.session_key
    return True


def recall(request: HttpRequest) -> str:
    """A visitor's text stays kept, since they may yet sign up. A user gets it once."""
    if KEY not in request.session:
        return ""
    text = SessionStore(request.session[KEY]).get("text", "")
    if request.user.is_authenticated:
        forget(request)
    return text


def forget(request: HttpRequest) -> None:
    if key := request.session.pop(KEY, None):
        SessionStore(key).delete()
