from django.contrib import admin

from gstextract.staff.lists import ReadOnly
from verify.models import Extension, ProviderDay, Run, Snapshot


@admin.register(Run)
class RunAdmin(ReadOnly):
    list_display = ["id", "created_at", "user", "origin", "state", "size", "pending", "credits", "quota_used", "free"]
    list_filter, list_select_related, search_fields = ["state", "origin"], ["user"], ["account", "key"]
    exclude, view_on_site = ["visitor", "submission", "sheets"], False


@admin.register(Snapshot)
class SnapshotAdmin(ReadOnly):
    list_display = ["gstin", "kind", "found", "legal_name", "status", "source", "checked_at"]
    list_filter, search_fields = ["kind", "found"], ["gstin"]


@admin.register(Extension)
class ExtensionAdmin(admin.ModelAdmin):
    list_display = ["__str__", "state", "due_on", "notification"]
    list_filter = ["form"]


@admin.register(ProviderDay)
class ProviderDayAdmin(ReadOnly):
    list_display = [
        "day", "provider", "gap", "billed", "balance_fell", "stored", "calls", "found", "not_found", "failed",
        "limited", "maybe_billed", "latency",
    ]  # fmt: skip
    search_fields, ordering = ["provider"], ["-day", "provider"]

    def latency(self, day: ProviderDay) -> str:
        return f"{day.milliseconds // day.calls} ms" if day.calls else ""

    def balance_fell(self, day: ProviderDay) -> int | str:
        return day.fall if day.balances else "not reported"

    @admin.display(description="stored, less free")
    def stored(self, day: ProviderDay) -> int:
        return day.found - day.free

    def gap(self, day: ProviderDay) -> str:
        return " ".join(explain(day)) or "None"


def explain(day: ProviderDay) -> list[str]:
    said = []
    if day.billed_extra:
        said.append(f"{day.billed_extra} billed for misses, unusable replies or a filing history's extra calls.")
    if unexplained := day.billed - day.billed_extra - (day.found - day.free):
        said.append(f"Billed differs from records stored by {unexplained:+}: ask the provider.")
    gap = day.fall - day.billed if day.balances else 0
    if lost := min(max(gap, 0), day.maybe_billed):
        said.append(f"{lost} of the fall matches calls whose replies were lost.")
    if gap - lost:
        said.append(f"The fall differs from billed by {gap - lost:+} more: is the key in use elsewhere?")
    return said
