from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from billing import ledger
from billing.models import Counter, Entry, Hold, Lot
from gstextract.accounts.models import signed_in
from gstextract.staff import adjust
from gstextract.staff.lists import ReadOnly


@admin.register(Lot)
class LotAdmin(ReadOnly):
    list_display = ["id", "account", "kind", "credits", "remaining", "owed", "created_at", "expires_at"]
    list_filter = ["kind"]
    list_select_related = ["account__user"]
    search_fields = ["account"]
    exclude = ["key"]
    actions = ["take_back"]

    def has_take_back_permission(self, request: HttpRequest) -> bool:
        return signed_in(request).has_perm("billing.change_lot")

    @admin.action(description="Take back credits", permissions=["take_back"])
    def take_back(self, request: HttpRequest, lots: QuerySet[Lot]) -> HttpResponse | None:
        form = adjust.filled(adjust.Adjustment, request)
        if not form.is_valid():
            return adjust.ask(request, "Take back credits", form, lots)
        terms = {name: form.cleaned_data[name] for name in ("credits", "reason", "once")}
        staff = ledger.account_of(signed_in(request))
        taken = sum(ledger.take_back(lot.pk, actor=staff, **terms) for lot in lots)
        self.message_user(request, f"Took back {taken} credits.")
        return None


@admin.register(Entry)
class EntryAdmin(ReadOnly):
    list_display = ["id", "created_at", "account", "kind", "amount", "label", "lot_id", "acted", "reason"]
    list_filter = ["kind"]
    list_select_related = ["account__user", "staff__user"]
    search_fields = ["account", "reference"]

    @admin.display(description="actor")
    def acted(self, entry: Entry) -> str:
        return str(entry.staff or entry.actor)


@admin.register(Hold)
class HoldAdmin(ReadOnly):
    list_display = ["id", "created_at", "payer", "state", "lot_id", "reference"]
    list_filter, search_fields = ["state"], ["lot__account"]


@admin.register(Counter)
class CounterAdmin(ReadOnly):
    list_display = ["day", "scope", "used", "limit"]
    list_filter, search_fields = ["day"], ["scope"]
