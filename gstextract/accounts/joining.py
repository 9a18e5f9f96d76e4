"""What happens on signing up and signing in: welcome credits, and a visitor's runs following them."""

from typing import Any

from allauth.account.models import EmailAddress
from allauth.account.signals import email_confirmed, user_signed_up
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.signals import user_logged_in
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from billing import counters, ledger
from billing.gate import money
from billing.models import Lot
from gstextract.accounts.models import User
from verify.engine import runs
from verify.views.access import VISITOR

WELCOME_DAYS = 30


def mailbox(email: str) -> str:
    """Tags after a plus, and Gmail's dots, give one person any number of addresses."""
    name, _, domain = email.lower().rpartition("@")
    name = name.partition("+")[0]
    return f"{name.replace('.', '')}@gmail.com" if domain in ("gmail.com", "googlemail.com") else f"{name}@{domain}"


def welcome(request: HttpRequest, user: User) -> None:
    # The key outlives a deleted account, so it must not reveal the address.
    key = "welcome:" + salted_hmac("welcome", mailbox(user.email), algorithm="sha256").hexdigest()
    with money():
        if not User.objects.filter(pk=user.pk, welcome_due=True).update(welcome_due=False):
            return
        user.welcome_due = False
        if not settings.WELCOME_CREDITS:
            return
        if Lot.objects.filter(key=key).exists():
            messages.info(request, "This mailbox has had its welcome credits already.")
        elif not counters.use(f"welcome:{request.META['REMOTE_ADDR']}", settings.DAILY_WELCOMES_PER_ADDRESS):
            messages.info(request, "Today's welcome credits for your network have all been given out.")
        else:
            account = ledger.account_of(user)
            ledger.grant(account, settings.WELCOME_CREDITS, Lot.Kind.WELCOME, valid_days=WELCOME_DAYS, key=key)
            messages.success(request, f"You have {settings.WELCOME_CREDITS} welcome credits, for {WELCOME_DAYS} days.")


@receiver(user_signed_up)
def signed_up(request: HttpRequest, user: User, **kwargs: Any) -> None:
    user.welcome_due = True
    user.save(update_fields=["welcome_due"])
    adopt_runs(request, user)  # now, since the address may be confirmed in another browser
    if not settings.SITE_URL:
        welcome(request, user)


@receiver(email_confirmed)
def confirmed(request: HttpRequest, email_address: EmailAddress, **kwargs: Any) -> None:
    if email_address.email == email_address.user.email:
        welcome(request, email_address.user)


@receiver(user_logged_in)
def adopt_runs(request: HttpRequest, user: User, **kwargs: Any) -> None:
    if visitor := request.session.pop(VISITOR, None):
        runs.adopt(visitor, user)
