"""What the admin's lists share: they stay quick with millions of rows, and most cannot be edited."""

from functools import cached_property
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from billing.models import Account
from verify.text import one_line

COUNTED = 5000


class CappedPaginator(Paginator):
    @cached_property
    def count(self) -> int:
        return self.object_list.order_by().values("pk")[:COUNTED].count()  # type: ignore[attr-defined]


class ReadOnly(admin.ModelAdmin):
    """Search is by whole values, which an index can answer. "account" stands for its user's email."""

    paginator, show_full_result_count, show_facets = CappedPaginator, False, admin.ShowFacets.NEVER
    ordering, list_per_page = ["-pk"], 50
    search_help_text = f"Whole values only. A list shows its first {COUNTED:,} rows: narrow it to see others."

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        term, wanted = one_line(search_term, 254), Q(pk__in=[])
        # One kind of match or the other: an OR of both would sort all of a large account's rows.
        for field in [field for field in self.search_fields if field.endswith("account") == ("@" in term)]:
            if "@" in term:
                wanted |= Q(**{f"{field}__in": list(Account.objects.filter(user__email=term.lower()))})
            else:
                wanted |= Q(**{f"{field}__in": {term, term.upper(), term.lower()}})
        return queryset.filter(wanted) if term else queryset, False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
