"""Changing an account's one address.

allauth's own pages store the new address beside the old, where it can sign in, get a reset link and
block its real owner's sign-up. Here it waits inside a signed token, which nothing else reads.

The account keeps the token of its newest link. A change is pending for as long as that token is valid, so the page
and the link cannot disagree.
"""

from datetime import timedelta
from typing import NamedTuple

from allauth.account.adapter import get_adapter
from allauth.account.models import EmailAddress
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core import signing
from django.db import IntegrityError, transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST

from gstextract.accounts import outbox
from gstextract.accounts.forms import TAKEN, ChangeEmailForm
from gstextract.accounts.joining import signed_in_just_now
from gstextract.accounts.models import User, signed_in
from verify.views.access import bursts

LINK_LIFETIME = timedelta(days=3)


class Change(NamedTuple):
    email: str
    number: int  # tells it from an earlier change to the same address, whose links must stay dead


@require_http_methods(["GET", "POST"])
@sensitive_post_parameters("password")
@never_cache
@login_required
@bursts("10/m")
def ask(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = ChangeEmailForm(request.POST or None, user, ask_for_password=not signed_in_just_now(request))
    pending = pending_change(user)
    if not form.is_valid():
        return render(request, "account/change_email.html", {"form": form, "pending": pending})

    email = form.cleaned_data["email"]
    asked = Change(email, user.email_change_number + 1)
    if pending and pending.email == email:
        asked = pending  # sent again, so the earlier link still works too
    token = signing.dumps(asked, salt=salt_for(user))
    link = request.build_absolute_uri(reverse("confirm_email_change", args=[token]))
    get_adapter().send_mail("account/email/confirm_change", email, {"link": link, "days": LINK_LIFETIME.days})
    User.objects.filter(pk=user.pk).update(email_change_token=token, email_change_number=asked.number)
    return redirect("account_email")


@require_POST
@login_required
def cancel(request: HttpRequest) -> HttpResponse:
    User.objects.filter(pk=signed_in(request).pk).update(email_change_token="")
    return redirect("account_email")


@require_http_methods(["GET", "POST"])
@never_cache
@login_required  # the link alone must not be enough: a mistyped address sends it to a stranger
def confirm(request: HttpRequest, token: str) -> HttpResponse:
    user = signed_in(request)
    asked = change_in(token, user)
    if asked is None:
        return dead_link(request)
    email = asked.email
    if email != user.email:
        if asked != pending_change(user):
            return dead_link(request)
        if request.method == "GET":
            return render(request, "account/confirm_change.html", {"email": email})
        try:
            change(request, user, email)
        except IntegrityError:
            messages.error(request, TAKEN.format(email=email))
            return redirect("account_email")

    user.refresh_from_db()
    if user.email == email:  # also after the second half of a double click
        messages.success(request, f"Your address is now {email}.")
    return redirect("account_email")


def dead_link(request: HttpRequest) -> HttpResponse:
    return render(request, "account/confirm_change.html", status=404)


def salt_for(user: User) -> str:
    """A link works for one account, and only until its password changes."""
    return f"email-change:{user.pk}:{user.password}"


def pending_change(user: User) -> Change | None:
    return change_in(user.email_change_token, user)


def change_in(token: str, user: User) -> Change | None:
    try:
        return Change(*signing.loads(token, salt=salt_for(user), max_age=LINK_LIFETIME))
    except signing.BadSignature:
        return None


def change(request: HttpRequest, user: User, email: str) -> None:
    """Raises IntegrityError, and changes nothing, if another account has the address."""
    context = {"old": user.email, "new": email, "site": request.get_host()}
    body = render_to_string("account/email/address_changed.txt", context)
    with transaction.atomic():
        waiting = User.objects.filter(pk=user.pk, email=user.email, email_change_token=user.email_change_token)
        if not waiting.update(email=email, email_change_token=""):
            return  # confirmed or cancelled meanwhile
        EmailAddress.objects.filter(Q(user=user) | Q(email=email)).delete()
        EmailAddress.objects.create(user=user, email=email, verified=True, primary=True)
        notice = outbox.add(user.email, "Your email address was changed", body)
    outbox.send(notice)
