from typing import Any

from django.db import migrations, models
from django.db.models import Exists, OuterRef, Subquery


def date_past_answers(apps: Any, schema_editor: Any) -> None:
    """A fresh answer was seen as it came. A cached one is dated by its run's last start, which is never too early."""
    lookups = apps.get_model("verify", "Lookup").objects
    run = apps.get_model("verify", "Run").objects.filter(pk=OuterRef("run_id"))
    lookups.filter(state="charged").update(seen_at=Subquery(run.values("created_at")))
    lookups.filter(state__in=["cached", "not_found"]).update(seen_at=Subquery(run.values("started_at")))
    # An answer that a recheck only carried over was seen when its parent saw it.
    rechecks = apps.get_model("verify", "Run").objects.exclude(parent=None).order_by("pk")
    for run_id, parent_id in rechecks.values_list("pk", "parent_id"):
        same = lookups.filter(run=parent_id, gstin=OuterRef("gstin"), snapshot=OuterRef("snapshot"))
        lookups.filter(Exists(same), run=run_id).update(seen_at=Subquery(same.values("seen_at")))


class Migration(migrations.Migration):
    dependencies = [
        ("verify", "0003_what_was_not_checked"),
    ]

    operations = [
        migrations.AddField(
            model_name="lookup",
            name="seen_at",
            field=models.DateTimeField(help_text="When its user was given the answer, whoever fetched it.", null=True),
        ),
        migrations.RunPython(date_past_answers, migrations.RunPython.noop),
    ]
