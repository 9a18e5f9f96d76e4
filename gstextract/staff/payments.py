"""Packs, purchases and refunds, and the flags on them."""

from typing import Any

from django.contrib import admin
from django.db.models import Model, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from billing import flags, ledger
from billing.audit import sum_of
from billing.models import Flag, Pack, Purchase, Refund
from gstextract.accounts.models import signed_in
from gstextract.staff import adjust
from gstextract.staff.lists import ReadOnly
from verify.templatetags.formats import moment
from verify.text import counted, rupees


def link_to(record: Model) -> str:
    url = reverse(f"admin:billing_{record._meta.model_name}_change", args=[record.pk])
    return format_html('<a href="{}">{}</a>', url, record)


def list_refunds(purchase: Purchase | None) -> str | None:
    if purchase is None:
        return None
    rows = [
        (moment(refund.created_at), refund.get_kind_display(), link_to(refund), rupees(refund.amount))
        for refund in purchase.refunds.order_by("pk")
    ]
    return format_html_join("", "<div>{}: {} {}, {}</div>", rows) or "None"


class Cleared(admin.SimpleListFilter):
    title = "whether cleared"
    parameter_name = "cleared"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("no", "Needs attention"), ("yes", "Cleared")]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if self.value() is None:
            return queryset
        return queryset.filter(cleared_at__isnull=self.value() == "no")


@admin.register(Flag)
class FlagAdmin(ReadOnly):
    """Flags go by the permissions on purchases."""

    list_display = ["__str__", "raised_at", "buyer", "payment_id", "paid", "refunded", "lot", "cleared_at"]
    list_filter = [Cleared, "kind"]
    list_select_related = ["account__user", "purchase", "lot"]
    search_fields = ["account", "purchase__payment_id"]
    actions = ["clear"]
    fieldsets = [
        (None, {"fields": ["kind", "raised_at", "buyer", "purchase", "payment_id", "price", "paid"]}),
        ("Credits and refunds", {"fields": ["lot", "credits", "refunds"]}),
        ("Clearing", {"fields": ["cleared_at", "cleared_by", "reason"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Flag]:
        refunds = Refund.objects.filter(payment_id=OuterRef("purchase__payment_id"))
        return super().get_queryset(request).annotate(refunded=sum_of(refunds, "amount"))

    def buyer(self, flag: Flag) -> str:
        return str(flag.account)

    def payment_id(self, flag: Flag) -> str | None:
        return flag.purchase.payment_id if flag.purchase else None

    def price(self, flag: Flag) -> str | None:
        return rupees(flag.purchase.price) if flag.purchase else None

    def paid(self, flag: Flag) -> str | None:
        if flag.purchase and flag.purchase.amount_paid is not None:
            return rupees(flag.purchase.amount_paid)
        return None

    @admin.display(description="paid back")
    def refunded(self, flag: Any) -> str:
        return rupees(flag.refunded)

    @admin.display(description="refunds and chargebacks")
    def refunds(self, flag: Flag) -> str | None:
        return list_refunds(flag.purchase)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return signed_in(request).has_perm("billing.view_purchase") or self.has_clear_permission(request)

    def has_clear_permission(self, request: HttpRequest) -> bool:
        return signed_in(request).has_perm("billing.change_purchase")

    @admin.action(description="Clear flags", permissions=["clear"])
    def clear(self, request: HttpRequest, chosen: QuerySet[Flag]) -> HttpResponse | None:
        form = adjust.filled(adjust.Clearing, request)
        if not form.is_valid():
            return adjust.ask(request, "Clear flags", form, chosen)
        staff = ledger.account_of(signed_in(request))
        cleared = flags.clear([flag.pk for flag in chosen], staff, form.cleaned_data["reason"])
        self.message_user(request, f"Cleared {counted(cleared, 'flag')}.")
        return None


@admin.register(Purchase)
class PurchaseAdmin(ReadOnly):
    list_display = [
        "created_at",
        "account",
        "name",
        "credits",
        "price",
        "amount_paid",
        "state",
        "reversed",
        "payment_id",
    ]
    list_filter = ["state"]
    list_select_related = ["account__user"]
    search_fields = ["account", "reference", "link_id", "payment_id"]
    readonly_fields = ["its_refunds", "its_flags"]

    @admin.display(description="refunds and chargebacks")
    def its_refunds(self, purchase: Purchase) -> str | None:
        return list_refunds(purchase)

    @admin.display(description="flags")
    def its_flags(self, purchase: Purchase) -> str:
        return format_html_join("", "<div>{}</div>", [(link_to(flag),) for flag in purchase.flags.all()]) or "None"


@admin.register(Refund)
class RefundAdmin(ReadOnly):
    list_display = ["created_at", "kind", "refund_id", "payment_id", "amount"]
    list_filter = ["kind"]
    search_fields = ["refund_id", "payment_id"]


@admin.register(Pack)
class PackAdmin(admin.ModelAdmin):
    list_display = ["name", "credits", "price", "valid_days", "on_sale"]
