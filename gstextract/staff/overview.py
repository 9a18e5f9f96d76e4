from datetime import timedelta

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from billing import flags
from billing.ledger import total
from billing.models import Entry, Flag, Hold, Line, Purchase, RazorpayTask, Refund
from gstextract.accounts.models import signed_in
from verify.engine import audit, leases
from verify.models import Provider, ProviderDay, Run
from verify.text import grouped, rupees


def overview(request: HttpRequest) -> HttpResponse:
    if not signed_in(request).has_perm("billing.view_entry"):
        raise PermissionDenied
    since = timezone.now() - timedelta(30)
    ledger = dict(Line.objects.values_list("kind").annotate(Sum("amount")))
    paid, days = (Purchase.objects.filter(state=Purchase.State.PAID), ProviderDay.objects.filter(day__gte=since))
    recent = Run.objects.filter(created_at__gte=since).exclude(state=Run.State.DRAFT)
    tallies = list(recent.values_list("tally__cached", "tally__charged"))
    cached, fresh = (sum(tally[place] or 0 for tally in tallies) for place in (0, 1))
    running, sold = Run.objects.filter(state=Run.State.RUNNING), total(paid, "credits")
    sections = {
        "Credits, all time": {
            "Sold": grouped(sold),
            "Takings, less refunds and chargebacks": rupees(
                total(paid, "price") - total(Refund.objects.filter(payment_id__in=paid.values("payment_id")), "amount")
            ),
            "Given free": grouped(ledger.get(Entry.Kind.GRANT, 0) - sold),
            "Spent": grouped(-ledger.get(Entry.Kind.CHARGE, 0)),
            "Expired or taken back": grouped(-ledger.get(Entry.Kind.EXPIRY, 0) - ledger.get(Entry.Kind.TAKE_BACK, 0)),
            "Outstanding": grouped(sum(ledger.values())),
        },
        "Lookups, last 30 days": {
            "Provider calls": grouped(total(days, "calls")),
            "Billed by providers": grouped(total(days, "billed")),
            "Charged to users and quotas": grouped(total(days, "charged")),
            "Cache hit rate": f"{cached / (cached + fresh):.0%}" if cached + fresh else "no lookups",
        },
        "Now": {
            "Runs going": grouped(running.count()),
            "Lookups in the queue": grouped(total(running, "pending")),
            "Open holds": grouped(Hold.objects.filter(state=Hold.State.OPEN).count()),
            "Dispatchers alive": grouped(leases.live().count()),
        },
    }
    states = Provider.objects.in_bulk()
    context = {
        "title": "Overview",
        "sections": sections,
        "providers": [states.get(config.name) or Provider(config.name) for config in settings.PROVIDERS],
        "mismatches": audit.mismatches(),
        "owed": total(flags.uncleared().filter(kind=Flag.Kind.SPENT), "credits"),
        "wrong_amounts": flags.uncleared().filter(kind=Flag.Kind.WRONG_AMOUNT).count(),
        "without_account": flags.uncleared().filter(kind=Flag.Kind.NO_ACCOUNT).count(),
        "razorpay_errors": RazorpayTask.objects.exclude(error="").order_by("name"),
    }
    return render(request, "staff/overview.html", admin.site.each_context(request) | context)
