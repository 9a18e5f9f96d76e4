from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from gstextract.accounts.erasure import LastSuperuser, erase
from gstextract.accounts.models import signed_in
from gstextract.staff import powers
from verify.views.access import bursts

TEMPLATE = "dashboard/delete_account.html"


@require_http_methods(["GET", "POST"])
@login_required
@bursts("5/m")
def delete_account(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if request.method == "GET":
        return render(request, TEMPLATE, {"last_superuser": powers.is_last_superuser(user)})
    if not user.check_password(request.POST.get("password", "")):
        return render(request, TEMPLATE, {"wrong": True}, status=400)
    try:
        erase(user)
    except LastSuperuser:
        return render(request, TEMPLATE, {"last_superuser": True}, status=409)
    logout(request)
    messages.success(request, "Your account and its lists were deleted.")
    return redirect("home")
