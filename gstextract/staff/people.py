from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group
from django.db.models import OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from billing import ledger
from billing.audit import sum_of
from billing.gate import money
from billing.models import Lot
from gstextract.accounts.models import User, signed_in
from gstextract.staff import adjust, powers
from gstextract.staff.lists import CappedPaginator
from verify.text import counted


class UserForm(forms.ModelForm):
    def clean(self) -> None:
        super().clean()
        stays = all(self.cleaned_data.get(name, True) for name in ("is_active", "is_staff", "is_superuser"))
        if not stays and powers.is_last_superuser(self.instance):
            raise forms.ValidationError("This is the last active superuser. Make someone else a superuser first.")


@admin.register(User)
class UserAdmin(admin.ModelAdmin):
    form = UserForm
    list_display = ["email", "balance", "is_active", "is_staff", "date_joined"]
    list_filter = ["is_active", "is_staff"]
    search_fields, ordering, actions = ["email"], ["-pk"], ["grant"]
    fields = ["email", "balance", "date_joined", "last_login", "is_active", "is_staff", "is_superuser", "groups"]
    paginator, show_full_result_count = CappedPaginator, False

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        fields = ["email", "balance", "date_joined", "last_login"]
        if not signed_in(request).is_superuser:
            fields += ["is_staff", "is_superuser", "groups"]
        return fields

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method != "POST":
            return super().changeform_view(request, *args, **kwargs)
        with money():  # the checks and the save are one step
            return super().changeform_view(request, *args, **kwargs)

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        unexpired = Q(expires_at=None) | Q(expires_at__gt=timezone.now())
        lots = Lot.objects.filter(unexpired, account__user=OuterRef("pk"))
        return super().get_queryset(request).annotate(credits=sum_of(lots, "remaining"))

    @admin.display(ordering="credits")
    def balance(self, user: Any) -> int:
        return user.credits

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        if obj and not powers.may_edit(signed_in(request), obj):
            return False
        return super().has_change_permission(request, obj)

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
        staff = ledger.account_of(signed_in(request))
        for user in users:
            key = f"staff:{form.cleaned_data['once']}:{user.pk}"
            ledger.grant(ledger.account_of(user), key=key, actor=staff, **terms)
        self.message_user(
            request, f"Granted {counted(terms['credits'], 'credit')} each to {counted(len(users), 'user')}."
        )
        return None


admin.site.unregister(Group)


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin):
    """Changing a group changes its members' powers, so that too is for superusers alone."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return signed_in(request).is_superuser

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return signed_in(request).is_superuser

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return signed_in(request).is_superuser
