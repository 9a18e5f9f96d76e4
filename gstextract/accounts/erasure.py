"""Deleting an account: what goes, and what stays without the address."""

from django.contrib.admin.models import LogEntry
from django.contrib.auth import SESSION_KEY
from django.contrib.contenttypes.models import ContentType
from django.contrib.sessions.models import Session

from billing import ledger, purchases
from billing.gate import money
from gstextract.accounts.models import QueuedMail, User
from gstextract.staff import powers
from verify.engine import runs
from verify.models import Run


class LastSuperuser(Exception):
    """Without this user, nobody could run the site."""


def erase(user: User) -> None:
    """Their lists go. The account stays, nameless and empty, so that the ledger still adds up."""
    step_down(user)
    for run in Run.objects.filter(user=user).only("pk"):  # one at a time, so that others' runs keep moving
        runs.delete(run)
    user_id = user.pk
    with money():
        for run in Run.objects.filter(user=user).only("pk"):
            runs.delete(run)
        account = ledger.account_of(user)
        purchases.cancel_links_soon(account)
        for lot in account.lots.filter(remaining__gt=0):
            ledger.take_back(lot.pk, lot.remaining, reason="The user deleted their account")
        # By id, since an entry may show an address that the user had before.
        logged = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(User), object_id=str(user_id))
        logged.update(object_repr="deleted user")
        # A warning to an earlier address still goes out, or someone who took the account over could silence it.
        QueuedMail.objects.filter(to=user.email).delete()
        user.delete()
    delete_sessions(user_id)


def step_down(user: User) -> None:
    """Comes before anything is deleted, so that of two superusers leaving at once, one is refused whole."""
    with money():
        if powers.is_last_superuser(user):
            raise LastSuperuser
        User.objects.filter(pk=user.pk).update(is_superuser=False)


def delete_sessions(user_id: int) -> None:
    """Each browser's session holds the address that it signed in with. Sessions have no index by user."""
    theirs = [
        session.pk for session in Session.objects.iterator() if session.get_decoded().get(SESSION_KEY) == str(user_id)
    ]
    Session.objects.filter(pk__in=theirs).delete()
