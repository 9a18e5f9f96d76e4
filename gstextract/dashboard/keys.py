from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from gstextract.accounts.models import signed_in
from verify.models import ApiKey
from verify.text import one_line
from verify.views.access import bursts

MAX_KEYS = 20


@require_POST
@never_cache
@login_required
@bursts("20/m")
def create(request: HttpRequest) -> HttpResponse:
    """Shown in this reply alone: a redirect would have to keep the key in the session."""
    user, name = signed_in(request), one_line(request.POST.get("name", ""), 60) or "Unnamed key"
    if user.api_keys.count() >= MAX_KEYS or user.api_keys.filter(name=name).exists():  # as on reloading this page
        messages.error(request, f"No key was made: each needs a name of its own, and an account may have {MAX_KEYS}.")
        return redirect("dashboard")
    context = {"name": name, "secret": ApiKey.issue(user.pk, name), "base": request.build_absolute_uri("/api")}
    return render(request, "dashboard/new_key.html", context)


@require_POST
@login_required
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    key = get_object_or_404(ApiKey, pk=pk, user=signed_in(request))
    key.delete()
    messages.success(request, f"“{key.name}” was revoked.")
    return redirect("dashboard")
