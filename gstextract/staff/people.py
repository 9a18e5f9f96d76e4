from typing import Any

from django.contrib import admin
from django.db.models import OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from billing import ledger
from billing.audit import sum_of
from billing.models import Lot
from gstextract.accounts.models import User, signed_in
from gstextract.staff import adjust
from gstextract.staff.lists import CappedPaginator
from verify.text import counted


@admin.register(User)
class UserAdmin(admin.ModelAdmin):
    list_display = ["email", "balance", "is_active", "is_staff", "date_joined"]
    list_filter = ["is_active", "is_staff"]
    search_fields, ordering, actions = ["email"], ["-pk"], ["grant"]
    fields = ["email", "balance", "date_joined", "last_login", "is_active", "is_staff", "is_superuser", "groups"]
    paginator, show_full_result_count = CappedPaginator, False

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        powers = [] if signed_in(request).is_superuser else ["is_staff", "is_superuser", "groups"]
        return ["email", "balance", "date_joined", "last_login", *powers]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        unexpired = Q(expires_at=None) | Q(expires_at__gt=timezone.now())
        lots = Lot.objects.filter(unexpired, account__user=OuterRef("pk"))
        return super().get_queryset(request).annotate(credits=sum_of(lots, "remaining"))

    @admin.display(ordering="credits")
    def balance(self, user: Any) -> int:
        return user.credits

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # staff can deactivate; only the user deletes

    def has_grant_permission(self, request: HttpRequest) -> bool:
        return signed_in(request).has_perm("billing.add_lot")

    @admin.action(description="Grant credits", permissions=["grant"])
    def grant(self, request: HttpRequest, users: QuerySet[User]) -> HttpResponse | None:
        form = adjust.filled(adjust.Grant, request)
        if not form.is_valid():
            return adjust.ask(request, "Grant credits", form, users)
        terms = {name: form.cleaned_data[name] for name in ("credits", "reason", "valid_days")}
        for user in users:
            key = f"staff:{form.cleaned_data['once']}:{user.pk}"
            ledger.grant(ledger.account_of(user), key=key, actor=signed_in(request).email, **terms)
        self.message_user(
            request, f"Granted {counted(terms['credits'], 'credit')} each to {counted(len(users), 'user')}."
        )
        return None
