"""Changing an account's one address.

allauth's own pages store the new address beside the old, where it can sign in, get a reset link and
block its real owner's sign-up. Here it waits in `User.pending_email`, which nothing else reads.
"""

from datetime import timedelta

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


@require_http_methods(["GET", "POST"])
@sensitive_post_parameters("password")
@never_cache
@login_required
@bursts("10/m")
def ask(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = ChangeEmailForm(request.POST or None, user, ask_for_password=not signed_in_just_now(request))
    if not form.is_valid():
        return render(request, "account/change_email.html", {"form": form})

    email = form.cleaned_data["email"]
    token = signing.dumps(email, salt=salt_for(user))
    link = request.build_absolute_uri(reverse("confirm_email_change", args=[token]))
    get_adapter().send_mail("account/email/confirm_change", email, {"link": link, "days": LINK_LIFETIME.days})
    User.objects.filter(pk=user.pk).update(pending_email=email)
    return redirect("account_email")


@require_POST
@login_required
def cancel(request: HttpRequest) -> HttpResponse:
    User.objects.filter(pk=signed_in(request).pk).update(pending_email="")
    return redirect("account_email")


@require_http_methods(["GET", "POST"])
@never_cache
@login_required  # the link alone must not be enough: a mistyped address sends it to a stranger
def confirm(request: HttpRequest, token: str) -> HttpResponse:
    user = signed_in(request)
    email = address_in(token, user)
    if email not in (user.email, user.pending_email):
        return render(request, "account/confirm_change.html", status=404)
    if email != user.email:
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


def salt_for(user: User) -> str:
    """A link works for one account, and only until its password changes."""
    return f"change-email:{user.pk}:{user.password}"


def address_in(token: str, user: User) -> str | None:
    try:
        return signing.loads(token, salt=salt_for(user), max_age=LINK_LIFETIME)
    except signing.BadSignature:
        return None


def change(request: HttpRequest, user: User, email: str) -> None:
    """Raises IntegrityError, and changes nothing, if another account has the address."""
    context = {"old": user.email, "new": email, "site": request.get_host()}
    body = render_to_string("account/email/address_changed.txt", context)
    with transaction.atomic():
        waiting = User.objects.filter(pk=user.pk, email=user.email, pending_email=email)
        if not waiting.update(email=email, pending_email=""):
            return  # confirmed or cancelled meanwhile
        EmailAddress.objects.filter(Q(user=user) | Q(email=email)).delete()
        EmailAddress.objects.create(user=user, email=email, verified=True, primary=True)
        notice = outbox.add(user.email, "Your email address was changed", body)
    outbox.send(notice)
