"""Buying credits. The money side is `billing.purchases`."""

import json
import logging
import re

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

from billing import ledger, purchases, razorpay
from billing.models import Pack, Purchase
from gstextract.accounts.models import signed_in
from verify.text import counted, one_line
from verify.views.access import bursts
from verify.views.params import number

log = logging.getLogger(__name__)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
@bursts("10/m")
# Browsers apply form-action to every redirect that follows, and Razorpay's short links have several.
@csp_replace({"form-action": ["'self'", "https:", *([] if settings.SITE_URL else ["http:"])]})
def buy(request: HttpRequest) -> HttpResponse:
    user, packs = (
        signed_in(request),
        Pack.objects.filter(on_sale=True) if razorpay.is_set_up() else Pack.objects.none(),
    )
    run = request.GET.get("run", "")
    if request.method == "POST":
        pack = get_object_or_404(packs, pk=number(request.POST.get("pack")))
        return_to = reverse("run", args=[run]) if re.fullmatch("[0-9a-f]{32}", run) else reverse("dashboard")
        callback_url = request.build_absolute_uri(reverse("payment_callback"))
        try:
            return redirect(
                purchases.begin(ledger.account_of(user), pack, user.email, callback_url, return_to).link_url
            )
        except razorpay.Unavailable as error:
            log.error("Razorpay made no payment link: %s", error)
            messages.error(request, "The payment service did not answer, and nothing was charged. Try again shortly.")
    return render(
        request, "dashboard/buy.html", {"packs": [(pack, round(pack.price / pack.credits)) for pack in packs]}
    )


@require_safe
def callback(request: HttpRequest) -> HttpResponse:
    if not razorpay.callback_is_signed(request.GET):
        raise BadRequest
    purchase = get_object_or_404(Purchase, link_id=request.GET["razorpay_payment_link_id"])
    if purchase.state != Purchase.State.PAID:
        purchases.ask_about(purchase, request.GET.get("razorpay_payment_id", ""))  # the amount is not signed
        purchase.refresh_from_db()
    if purchase.state == Purchase.State.PAID:
        messages.success(request, f"Thank you. {counted(purchase.credits, 'credit')} added.")
    elif purchase.state == Purchase.State.MISMATCH:
        messages.error(request, "The amount paid differs from the price, so no credits were added. Tell the operator.")
    else:
        messages.info(
            request, "The payment is not confirmed yet. If it went through, your credits follow by themselves."
        )
    return redirect(purchase.return_to or "dashboard")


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
            purchases.record_refund(refund["id"], refund["payment_id"], int(refund["amount"]))
    except (ValueError, KeyError, TypeError, AttributeError):
        return HttpResponseBadRequest("unreadable event", "text/plain")
    return HttpResponse("ok", "text/plain")
