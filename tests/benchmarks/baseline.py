"""The usual design, written fairly: 50 numbers a request, and a transaction for each reserve and each settle.

It has the product's server, middleware, database settings, tables, pooled HTTP client and concurrency.
Calls start as they are reserved and settle as they land. It stores no run, no rows and no verdicts.
"""

import json
from concurrent.futures import ThreadPoolExecutor, as_completed
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.http import HttpResponse
from django.template import engines
from django.urls import path
from django.utils import timezone

from billing.models import Entry, Hold, Lot
from gstextract import urls
from verify import registry
from verify.gstin import is_valid
from verify.models import Snapshot
from verify.registry.answers import Ask, Found

adapters = [registry.connect(config) for config in settings.PROVIDERS]
pool = ThreadPoolExecutor(32)
PAGE = engines["django"].from_string(
    '{% extends "base.html" %}{% block main %}<table>{% for one in records %}<tr><td>{{ one.gstin }}'
    '<td class="registry"><strong>{{ one.status }}</strong><td>{{ one.legal_name }}<td>{{ one.trade_name }}'
    "<td>{{ one.taxpayer_type }}<td>{{ one.address }}<td>{{ one.checked_at|day }}{% endfor %}</table>{% endblock %}"
)


@transaction.atomic
def reserve(lot):
    if Lot.objects.filter(pk=lot.pk, remaining__gte=1).update(remaining=F("remaining") - 1):
        return Hold.objects.create(lot=lot, payer="baseline", reference="baseline")
    return None


@transaction.atomic
def settle(lot, hold, gstin, answer):
    if not isinstance(answer, Found):
        Hold.objects.filter(pk=hold.pk, state="open").update(state="released")
        Lot.objects.filter(pk=lot.pk).update(remaining=F("remaining") + 1)
        return None
    Hold.objects.filter(pk=hold.pk, state="open").update(state="spent")
    Entry.objects.bulk_create([Entry(account_id=lot.account_id, lot=lot, hold=hold, kind="charge", amount=-1)])
    fields = vars(answer) | {"raw": json.dumps(answer.raw), "checked_at": timezone.now()}
    return Snapshot.objects.create(
        gstin=gstin, kind="registration", found=True, expires_at=timezone.now() + timedelta(30), **fields
    )


def check(request):
    gstins = list(dict.fromkeys(filter(is_valid, request.POST["gstins"].split())))[:50]
    lot, records, calls = Lot.objects.filter(account__user=request.user).latest("remaining"), {}, {}
    for gstin in gstins:
        recent = Snapshot.objects.filter(
            gstin=gstin, kind="registration", checked_at__gte=timezone.now() - timedelta(30)
        )
        records[gstin] = recent.order_by("-checked_at").first()
        if not records[gstin] and (hold := reserve(lot)):
            calls[pool.submit(adapters[0].fetch, [Ask(gstin)])] = hold, gstin
    for call in as_completed(calls):
        hold, gstin = calls[call]
        records[gstin] = settle(lot, hold, gstin, call.result().answers[0])
    return HttpResponse(PAGE.render({"records": records.values()}, request))


urlpatterns = [path("baseline/", check), *urls.urlpatterns]
