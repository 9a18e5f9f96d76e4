"""What happens on signing up and signing in: welcome credits, and a visitor's runs following them."""

import time
from typing import Any

from allauth.account.models import EmailAddress
from allauth.account.signals import email_confirmation_sent, email_confirmed, user_signed_up
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.signals import user_logged_in
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from billing import counters, ledger
from billing.gate import money
from billing.models import Lot
from gstextract.accounts import claims
from gstextract.accounts.models import User
from verify.engine import runs
from verify.views.access import VISITOR

WELCOME_DAYS = 30
SIGNED_IN_AT = "signed_in_at"
JUST_NOW = 300  # seconds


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
    if not settings.SITE_URL:
        welcome(request, user)


@receiver(email_confirmation_sent)
def link_sent(request: HttpRequest, confirmation: Any, **kwargs: Any) -> None:
    """A link is sent only after the account's password was typed in this browser. It may open in another."""
    if visitor := request.session.get(VISITOR):
        claims.add(confirmation.email_address.user, visitor)


@receiver(email_confirmed)
def confirmed(request: HttpRequest, email_address: EmailAddress, **kwargs: Any) -> None:
    if email_address.email == email_address.user.email:
        welcome(request, email_address.user)


@receiver(user_logged_in)
def adopt_runs(request: HttpRequest, user: User, **kwargs: Any) -> None:
    if visitor := request.session.pop(VISITOR, None):
        runs.adopt(visitor, user)
    claims.collect(user)


@receiver(user_logged_in)
def note_the_time(request: HttpRequest, **kwargs: Any) -> None:
    request.session[SIGNED_IN_AT] = time.time()


def signed_in_just_now(request: HttpRequest) -> bool:
    """If so, there is no need to ask for the password again."""
    return time.time() - request.session.get(SIGNED_IN_AT, 0) < JUST_NOW
