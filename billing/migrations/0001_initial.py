import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Gate",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("turns", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Pack",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=60)),
                ("credits", models.PositiveIntegerField(validators=[django.core.validators.MinValueValidator(1)])),
                (
                    "price",
                    models.PositiveIntegerField(
                        validators=[django.core.validators.MinValueValidator(100)], verbose_name="price in paise"
                    ),
                ),
                (
                    "valid_days",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        help_text="Empty: the credits never expire.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
                ("on_sale", models.BooleanField(default=True)),
            ],
            options={
                "ordering": ["credits"],
            },
        ),
        migrations.CreateModel(
            name="Refund",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("refund_id", models.CharField(max_length=60, unique=True)),
                ("payment_id", models.CharField(db_index=True, max_length=60)),
                ("amount", models.PositiveIntegerField(verbose_name="amount in paise")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Account",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "user",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="account",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Counter",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("scope", models.CharField(max_length=100)),
                ("day", models.DateField(db_index=True)),
                ("used", models.PositiveIntegerField(default=0)),
                ("limit", models.PositiveIntegerField()),
            ],
            options={
                "verbose_name": "daily quota",
                "constraints": [
                    models.UniqueConstraint(fields=("scope", "day"), name="one_counter_a_day"),
                    models.CheckConstraint(
                        condition=models.Q(("used__lte", models.F("limit"))), name="counter_within_limit"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Lot",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("welcome", "Welcome credits"),
                            ("purchase", "Purchase"),
                            ("staff", "Granted by staff"),
                        ],
                        max_length=10,
                    ),
                ),
                ("credits", models.PositiveIntegerField()),
                ("remaining", models.PositiveIntegerField()),
                ("owed", models.PositiveIntegerField(default=0, help_text="Taken back, but already spent or on hold.")),
                (
                    "key",
                    models.CharField(help_text="Makes a grant happen once.", max_length=100, null=True, unique=True),
                ),
                ("taken_back_by", models.CharField(blank=True, editable=False, max_length=24)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField(null=True)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="lots", to="billing.account"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Hold",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("payer", models.CharField(max_length=60)),
                ("reference", models.CharField(max_length=60)),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("spent", "Spent"), ("released", "Released")],
                        default="open",
                        max_length=8,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "counter",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="holds",
                        to="billing.counter",
                    ),
                ),
                (
                    "lot",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="holds", to="billing.lot"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("grant", "Grant"),
                            ("charge", "Charge"),
                            ("expiry", "Expiry"),
                            ("take_back", "Take Back"),
                        ],
                        max_length=10,
                    ),
                ),
                ("amount", models.IntegerField()),
                ("reference", models.CharField(db_index=True, max_length=60)),
                ("label", models.CharField(max_length=200)),
                ("actor", models.CharField(blank=True, max_length=254)),
                ("reason", models.CharField(blank=True, max_length=500)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="entries", to="billing.account"
                    ),
                ),
                (
                    "hold",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="entry", to="billing.hold"
                    ),
                ),
                (
                    "lot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="entries", to="billing.lot"
                    ),
                ),
            ],
            options={
                "verbose_name": "ledger entry",
                "verbose_name_plural": "ledger entries",
            },
        ),
        migrations.CreateModel(
            name="Purchase",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reference", models.CharField(max_length=40, unique=True)),
                ("name", models.CharField(max_length=60)),
                ("credits", models.PositiveIntegerField()),
                ("price", models.PositiveIntegerField(verbose_name="price in paise")),
                ("valid_days", models.PositiveSmallIntegerField(null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("paid", "Paid"),
                            ("closed", "Expired or cancelled"),
                            ("mismatch", "Wrong amount"),
                        ],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("link_id", models.CharField(max_length=60, unique=True)),
                ("link_url", models.TextField()),
                ("payment_id", models.CharField(max_length=60, null=True, unique=True)),
                ("reversed", models.PositiveIntegerField(default=0, verbose_name="credits refunded")),
                ("return_to", models.CharField(blank=True, max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("poll_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="purchases", to="billing.account"
                    ),
                ),
                (
                    "lot",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="purchase",
                        to="billing.lot",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Line",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reference", models.CharField(max_length=60)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("grant", "Grant"),
                            ("charge", "Charge"),
                            ("expiry", "Expiry"),
                            ("take_back", "Take Back"),
                        ],
                        max_length=10,
                    ),
                ),
                ("label", models.CharField(max_length=200)),
                ("amount", models.IntegerField()),
                ("last_entry", models.BigIntegerField()),
                ("updated_at", models.DateTimeField()),
                (
                    "account",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="lines",
                        to="billing.account",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["account", "last_entry", "amount"], name="statement_order")],
                "constraints": [models.UniqueConstraint(fields=("reference", "account"), name="one_line_a_reference")],
            },
        ),
        migrations.AddConstraint(
            model_name="lot",
            constraint=models.CheckConstraint(
                condition=models.Q(("remaining__lte", models.F("credits"))), name="lot_within_grant"
            ),
        ),
        migrations.AddIndex(
            model_name="hold",
            index=models.Index(fields=["state", "payer"], name="holds_by_state"),
        ),
        migrations.AddConstraint(
            model_name="hold",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("counter", None), ("lot__isnull", False)),
                    models.Q(("counter__isnull", False), ("lot", None)),
                    _connector="OR",
                ),
                name="hold_has_one_source",
            ),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("amount__gt", 0), ("hold", None), ("kind", "grant")),
                    models.Q(("amount", -1), ("hold__isnull", False), ("kind", "charge")),
                    models.Q(("amount__lt", 0), ("hold", None), ("kind__in", ["expiry", "take_back"])),
                    _connector="OR",
                ),
                name="entry_fits_its_kind",
            ),
        ),
        migrations.AddIndex(
            model_name="purchase",
            index=models.Index(fields=["state", "poll_at"], name="links_to_poll"),
        ),
    ]
