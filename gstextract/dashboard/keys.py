from datetime import timedelta

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from gstextract.accounts.models import User, signed_in
from verify.models import ApiKey
from verify.models.keys import digest_of
from verify.text import one_line
from verify.views.access import bursts

MAX_KEYS = 20
SHOW_AGAIN = timedelta(minutes=2)  # long enough for a double click on a slow server


class Refused(Exception):
    """Its message is for the user."""


@require_POST
@never_cache
@login_required
@bursts("20/m")
def create(request: HttpRequest) -> HttpResponse:
    """Shown in this reply alone: a redirect would have to keep the key in the session."""
    name = one_line(request.POST.get("name", ""), 60) or "Unnamed key"
    # This token is random for each showing of the form, so only the same form, sent again, repeats it.
    seed = request.POST.get("csrfmiddlewaretoken", "")
    try:
        secret = key_for(signed_in(request), name, seed)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("dashboard")
    context = {"name": name, "secret": secret, "base": request.build_absolute_uri("/api")}
    return render(request, "dashboard/new_key.html", context)


@transaction.atomic
def key_for(user: User, name: str, seed: str) -> str:
    """A browser shows only the last reply to a double click, so each reply must have the same key."""
    User.objects.filter(pk=user.pk).update(is_active=F("is_active"))  # locks the row: clicks take turns
    if existing := user.api_keys.filter(name=name).first():
        secret = existing.secret_from(seed)
        if digest_of(secret) == existing.digest and timezone.now() - existing.created_at < SHOW_AGAIN:
            return secret
        raise Refused(f"You already have a key named “{name}”. If you have no copy of it, revoke it and make another.")
    if user.api_keys.count() >= MAX_KEYS:
        raise Refused(f"No key was made: an account may have {MAX_KEYS}. Revoke one first.")
    return ApiKey.issue(user.pk, name, seed)


@require_POST
@login_required
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    key = get_object_or_404(ApiKey, pk=pk, user=signed_in(request))
    key.delete()
    messages.success(request, f"“{key.name}” was revoked.")
    return redirect("dashboard")
