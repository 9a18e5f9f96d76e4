"""A line used to hold all of a reference's entries. This replays the ledger by the rules in `billing.lines`."""

from typing import Any

from django.db import migrations
from django.db.models import Max
from django.utils import timezone


def replay(Line: Any, entries: Any) -> list[Any]:
    """One account's lines. The ledger does not say when a run ended, so its last charge stands for that."""
    last_entries = dict(entries.values_list("reference").annotate(Max("pk")))
    lines = []
    open_lines: dict[str, Any] = {}
    open_day = None
    columns = ("id", "account_id", "reference", "kind", "label", "amount", "created_at")
    for entry in entries.order_by("pk").values_list(*columns, named=True).iterator():
        day = timezone.localdate(entry.created_at)
        if entry.kind != "charge" or day != open_day:
            open_lines.clear()
        open_day = day
        line = open_lines.get(entry.reference)
        if line is None:
            line = Line(
                account_id=entry.account_id,
                reference=entry.reference,
                kind=entry.kind,
                label=entry.label,
                amount=0,
                first_entry=entry.id,
                day=day,
            )
            lines.append(line)
            open_lines[entry.reference] = line
        line.amount += entry.amount
        line.last_entry = entry.id
        line.updated_at = entry.created_at
        if entry.kind != "charge" or entry.id == last_entries[entry.reference]:
            open_lines.clear()
    return lines


def rebuild_lines(apps: Any, schema_editor: Any) -> None:
    Line = apps.get_model("billing", "Line")
    Line.objects.all().delete()
    for account in apps.get_model("billing", "Account").objects.all():
        Line.objects.bulk_create(replay(Line, account.entries.all()), batch_size=500)


def keep_used_forms(apps: Any, schema_editor: Any) -> None:
    TakeBackForm = apps.get_model("billing", "TakeBackForm")
    for lot in apps.get_model("billing", "Lot").objects.exclude(taken_back_by=""):
        TakeBackForm.objects.create(lot=lot, key=lot.taken_back_by)


class Migration(migrations.Migration):
    dependencies = [("billing", "0002_statement_spans")]

    operations = [
        migrations.RunPython(rebuild_lines, migrations.RunPython.noop),
        migrations.RunPython(keep_used_forms, migrations.RunPython.noop),
    ]
