from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from billing import ledger
from billing.payers import Credits
from gstextract.accounts.models import signed_in
from gstextract.dashboard import chart, statement
from verify.views.access import own_runs


@require_safe
@never_cache
@login_required
def dashboard(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    account = ledger.account_of(user)
    payer = Credits(account.pk)
    lots = account.lots.filter(pk__in=[pk for pk, _ in payer.lots()])
    context = {
        "on_hold": payer.on_hold(),
        "lots": lots.order_by(F("expires_at").asc(nulls_last=True), "pk"),
        "chart": chart.last_30_days(account),
        "runs": own_runs(request).order_by("-created_at")[:5],
        "lines": statement.lines_of(account, None, 8),
        "keys": user.api_keys.order_by("pk"),
    }
    return render(request, "dashboard/dashboard.html", context)


@require_safe
@login_required
def past_runs(request: HttpRequest) -> HttpResponse:
    page = Paginator(own_runs(request).order_by("-created_at"), 25).get_page(request.GET.get("page"))
    return render(
        request, "dashboard/runs.html", {"runs": page, "page": page.number, "pages": page.paginator.num_pages}
    )
