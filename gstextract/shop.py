"""Buying credits. The money side is `billing.purchases`."""

import json
import re
from urllib.parse import urlencode

from csp.decorators import csp_replace
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from billing import ledger, purchases, razorpay, refunds
from billing.models import Pack, Purchase, Refund
from gstextract.accounts.models import signed_in
from verify.models import Run
from verify.text import counted, one_line
from verify.views.access import bursts
from verify.views.params import number

OUTAGE = "The payment service did not answer, and nothing was charged. Try again shortly."
REFUSAL = "The payment service refused to take this payment, and nothing was charged. Please tell the operator."


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
@bursts("10/m")
# Browsers apply form-action to every redirect that follows, and Razorpay's short links have several.
@csp_replace({"form-action": ["'self'", "https:", *([] if settings.SITE_URL else ["http:"])]})
def buy(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    packs = Pack.objects.filter(on_sale=True) if razorpay.is_set_up() else Pack.objects.none()
    run = request.GET.get("run", "")
    if request.method == "POST":
        pack = get_object_or_404(packs, pk=number(request.POST.get("pack")))
        return_to = reverse("run", args=[run]) if re.fullmatch("[0-9a-f]{32}", run) else reverse("dashboard")
        callback_url = request.build_absolute_uri(reverse("payment_callback"))
        try:
            purchase = purchases.begin(ledger.account_of(user), pack, user.email, callback_url, return_to)
            return redirect(purchase.link_url)
        except razorpay.Refused:
            messages.error(request, REFUSAL)
        except razorpay.Unavailable:
            messages.error(request, OUTAGE)
    return render(
        request, "dashboard/buy.html", {"packs": [(pack, round(pack.price / pack.credits)) for pack in packs]}
    )


def outcome_of(purchase: Purchase, payment_id: str) -> tuple[int, str]:
    """What became of the payment, as a message's level and text. It names nobody: anyone may hold the address."""
    quote = f"Tell the operator, quoting payment {payment_id}."
    if purchase.account.is_deleted:
        return messages.ERROR, f"The account that this payment was for has been deleted, and has no credits. {quote}"
    if purchase.state == Purchase.State.MISMATCH:
        return messages.ERROR, f"The amount paid differs from the price, so no credits were added. {quote}"
    if purchase.state == Purchase.State.CLOSED:
        return messages.ERROR, f"This payment link had expired, so no credits were added. {quote}"
    if purchase.state == Purchase.State.OPEN:
        return messages.INFO, "The payment is not confirmed yet. If it went through, your credits follow by themselves."
    bought = counted(purchase.credits, "credit")
    if purchase.reversed:
        cause = describe_refunds(purchase)
        return messages.INFO, f"This payment bought {bought}, of which {purchase.reversed} went back with {cause}."
    return messages.SUCCESS, f"Thank you. {bought} added."


def describe_refunds(purchase: Purchase) -> str:
    """For example, "2 refunds and a chargeback"."""
    parts = []
    for kind in Refund.Kind.values:
        count = purchase.refunds.filter(kind=kind).count()
        if count == 1:
            parts.append(f"a {kind}")
        elif count > 1:
            parts.append(counted(count, kind))
    return " and ".join(parts)


def way_back(purchase: Purchase) -> str:
    """The run that the buyer came from, unless it is gone."""
    key = purchase.return_to.strip("/").rpartition("/")[2]
    if Run.objects.filter(key=key, account=purchase.account).exists():
        return purchase.return_to
    return reverse("dashboard")


@require_safe
def callback(request: HttpRequest) -> HttpResponse:
    """A payment app may open this in another browser, where the buyer is not signed in."""
    if not razorpay.callback_is_signed(request.GET):
        raise BadRequest
    purchase = get_object_or_404(Purchase, link_id=request.GET["razorpay_payment_link_id"])
    payment_id = request.GET.get("razorpay_payment_id", "")
    if purchase.amount_paid is None:
        purchases.ask_about(purchase, payment_id)  # the amount is not signed
        purchase.refresh_from_db()
    level, outcome = outcome_of(purchase, payment_id)
    if purchase.account.is_deleted:
        return render(request, "dashboard/payment.html", {"outcome": outcome})
    destination = way_back(purchase)
    sign_in_url = f"{reverse('account_login')}?{urlencode({'next': destination})}"
    if not request.user.is_authenticated:
        messages.add_message(request, level, f"{outcome} Sign in to carry on.")
        return redirect(sign_in_url)
    if request.user.pk != purchase.account.user_id:
        return render(request, "dashboard/payment.html", {"outcome": outcome, "sign_in_url": sign_in_url})
    messages.add_message(request, level, outcome)
    return redirect(destination)


@csrf_exempt
@require_POST
def webhook(request: HttpRequest) -> HttpResponse:
    if not razorpay.webhook_is_signed(request.body, request.headers.get("X-Razorpay-Signature", "")):
        return HttpResponseBadRequest("wrong signature", "text/plain")
    try:
        event = json.loads(request.body)
        entities = {name: wrapped["entity"] for name, wrapped in event.get("payload", {}).items()}
        if event["event"] == "payment_link.paid":
            purchases.record(entities["payment_link"], one_line(entities["payment"]["id"], 60))
        elif event["event"] == "refund.processed":
            refund = entities["refund"]
            refunds.record(refund["id"], refund["payment_id"], int(refund["amount"]))
        elif event["event"] == "payment.dispute.lost":
            dispute = entities["dispute"]
            refunds.record(dispute["id"], dispute["payment_id"], int(dispute["amount"]), Refund.Kind.CHARGEBACK)
    except (ValueError, KeyError, TypeError, AttributeError):
        return HttpResponseBadRequest("unreadable event", "text/plain")
    return HttpResponse("ok", "text/plain")
