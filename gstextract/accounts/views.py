from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from billing import ledger, purchases
from billing.gate import money
from gstextract.accounts.models import User, signed_in
from verify.engine import runs
from verify.models import Run
from verify.views.access import bursts


def erase(user: User) -> None:
    """Their lists go. The account stays, nameless and empty, so that the ledger still adds up."""
    for run in Run.objects.filter(user=user).only("pk"):  # one at a time, so that others' runs keep moving
        runs.delete(run)
    with money():
        for run in Run.objects.filter(user=user).only("pk"):
            runs.delete(run)
        account = ledger.account_of(user)
        purchases.cancel_links_soon(account)
        for lot in account.lots.filter(remaining__gt=0):
            ledger.take_back(lot.pk, lot.remaining, reason="The user deleted their account")
        user.delete()


@require_http_methods(["GET", "POST"])
@login_required
@bursts("5/m")
def delete_account(request: HttpRequest) -> HttpResponse:
    user, wrong = signed_in(request), request.method == "POST"
    if wrong and user.check_password(request.POST.get("password", "")):
        erase(user)
        logout(request)
        messages.success(request, "Your account and its lists were deleted.")
        return redirect("home")
    return render(request, "dashboard/delete_account.html", {"wrong": wrong}, status=400 if wrong else 200)
