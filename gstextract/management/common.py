import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.core.validators import validate_email
from django.db import DatabaseError

from gstextract import checks, storage
from gstextract.accounts.models import User


def open_database() -> bool:
    """True if there was no database, and one was made."""
    try:
        return storage.bring_up_to_date()
    except DatabaseError as error:
        raise CommandError(f"The database cannot be opened: {error}") from None


def check_address(email: str) -> None:
    try:
        validate_email(email)
    except ValidationError:
        raise CommandError(f"{email} is not an email address.") from None


def user_for(email: str) -> User:
    if user := User.objects.filter(email=email.strip().lower()).first():
        return user
    raise CommandError(f"There is no account for {email}. Make one with: gstextract grant {email} 100 --create")


def refuse_if_unsafe() -> None:
    if faults := list(checks.unsafe()):
        raise CommandError("\n".join(["This set-up is not safe:", *faults]))


def tune_interpreter() -> None:
    # Otherwise the dispatcher, after every statement, waits up to 5 ms for a busy page to yield.
    sys.setswitchinterval(0.0002)
    # A large list is many small objects and few cycles, so collecting at the default pace is wasted work.
    gc.freeze()
    gc.set_threshold(50_000)


@contextmanager
def until_told_to_stop() -> Iterator[None]:
    """SIGTERM counts as Ctrl-C."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield
