import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("billing", "0004_remove_lot_taken_back_by"),
    ]

    operations = [
        migrations.CreateModel(
            name="RazorpayTask",
            fields=[
                (
                    "name",
                    models.CharField(
                        choices=[
                            ("make_link", "make a payment link"),
                            ("check_link", "check or cancel a payment link"),
                            ("list_refunds", "list refunds"),
                            ("list_disputes", "list disputes"),
                        ],
                        max_length=20,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("failed_at", models.DateTimeField(null=True)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "decided_until",
                    models.DateTimeField(help_text="Nothing older in its list can still change.", null=True),
                ),
            ],
        ),
        migrations.AddField(
            model_name="purchase",
            name="amount_paid",
            field=models.PositiveIntegerField(null=True, verbose_name="paid in paise"),
        ),
        migrations.AddField(
            model_name="refund",
            name="kind",
            field=models.CharField(
                choices=[("refund", "Refund"), ("chargeback", "Chargeback")], default="refund", max_length=10
            ),
        ),
        migrations.AlterField(
            model_name="purchase",
            name="state",
            field=models.CharField(
                choices=[
                    ("open", "Open"),
                    ("paid", "Paid"),
                    ("closed", "Expired or cancelled"),
                    ("mismatch", "Wrong amount"),
                    ("no_account", "Paid after the account was deleted"),
                ],
                default="open",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="refund",
            name="refund_id",
            field=models.CharField(max_length=60, unique=True, verbose_name="refund or dispute id"),
        ),
        migrations.CreateModel(
            name="Flag",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("wrong_amount", "Wrong amount paid"),
                            ("no_account", "Paid after the account was deleted"),
                            ("spent", "Taken back, but already spent"),
                        ],
                        max_length=12,
                    ),
                ),
                ("credits", models.PositiveIntegerField(default=0, verbose_name="credits already spent")),
                ("raised_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("cleared_at", models.DateTimeField(null=True)),
                ("reason", models.CharField(blank=True, max_length=500)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="flags", to="billing.account"
                    ),
                ),
                (
                    "cleared_by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="billing.account"
                    ),
                ),
                (
                    "lot",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="flags", to="billing.lot"
                    ),
                ),
                (
                    "purchase",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="flags",
                        to="billing.purchase",
                    ),
                ),
            ],
            options={
                "verbose_name": "flagged payment",
                "default_permissions": (),
            },
        ),
    ]
