from datetime import date

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("billing", "0001_initial")]

    operations = [
        migrations.RemoveConstraint(model_name="line", name="one_line_a_reference"),
        # These two defaults last only until the next migration, which rebuilds every line.
        migrations.AddField(
            model_name="line", name="first_entry", field=models.BigIntegerField(default=0), preserve_default=False
        ),
        migrations.AddField(
            model_name="line",
            name="day",
            field=models.DateField(
                default=date(2000, 1, 1), help_text="India's day, on which all of its entries were made."
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="line",
            name="open",
            field=models.BooleanField(default=False, help_text="Its run may still add charges to it."),
        ),
        migrations.AddIndex(model_name="line", index=models.Index(fields=["account", "day"], name="lines_of_a_day")),
        migrations.AddIndex(
            model_name="line", index=models.Index(condition=models.Q(open=True), fields=["account"], name="open_lines")
        ),
        migrations.AddConstraint(
            model_name="line",
            constraint=models.UniqueConstraint(
                condition=models.Q(open=True), fields=("account", "reference"), name="one_open_line_a_run"
            ),
        ),
        migrations.CreateModel(
            name="TakeBackForm",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=24)),
                (
                    "lot",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="billing.lot"
                    ),
                ),
            ],
            options={"constraints": [models.UniqueConstraint(fields=("lot", "key"), name="one_take_back_a_form")]},
        ),
        migrations.CreateModel(
            name="FreeDay",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField()),
                ("lookups", models.PositiveIntegerField(default=0)),
                (
                    "account",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="free_days",
                        to="billing.account",
                    ),
                ),
            ],
            options={"constraints": [models.UniqueConstraint(fields=("account", "day"), name="one_free_count_a_day")]},
        ),
    ]
