import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import verify.models.runs


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("billing", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Extension",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "form",
                    models.CharField(
                        choices=[("GSTR1", "GSTR-1"), ("GSTR3B", "GSTR-3B"), ("CMP08", "CMP-08")], max_length=6
                    ),
                ),
                (
                    "period",
                    models.DateField(help_text="Any day in the month it is for; for a quarter, in its last month."),
                ),
                (
                    "state",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (0, "All states"),
                            (1, "Jammu and Kashmir"),
                            (2, "Himachal Pradesh"),
                            (3, "Punjab"),
                            (4, "Chandigarh"),
                            (5, "Uttarakhand"),
                            (6, "Haryana"),
                            (7, "Delhi"),
                            (8, "Rajasthan"),
                            (9, "Uttar Pradesh"),
                            (10, "Bihar"),
                            (11, "Sikkim"),
                            (12, "Arunachal Pradesh"),
                            (13, "Nagaland"),
                            (14, "Manipur"),
                            (15, "Mizoram"),
                            (16, "Tripura"),
                            (17, "Meghalaya"),
                            (18, "Assam"),
                            (19, "West Bengal"),
                            (20, "Jharkhand"),
                            (21, "Odisha"),
                            (22, "Chhattisgarh"),
                            (23, "Madhya Pradesh"),
                            (24, "Gujarat"),
                            (25, "Daman and Diu"),
                            (26, "Dadra and Nagar Haveli and Daman and Diu"),
                            (27, "Maharashtra"),
                            (28, "Andhra Pradesh (undivided)"),
                            (29, "Karnataka"),
                            (30, "Goa"),
                            (31, "Lakshadweep"),
                            (32, "Kerala"),
                            (33, "Tamil Nadu"),
                            (34, "Puducherry"),
                            (35, "Andaman and Nicobar Islands"),
                            (36, "Telangana"),
                            (37, "Andhra Pradesh"),
                            (38, "Ladakh"),
                            (96, "Other country"),
                            (97, "Other territory"),
                            (99, "Centre jurisdiction"),
                        ],
                        default=0,
                    ),
                ),
                ("due_on", models.DateField(verbose_name="new due date")),
                ("notification", models.CharField(blank=True, max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
            ],
            options={
                "verbose_name": "due-date extension",
            },
        ),
        migrations.CreateModel(
            name="Lease",
            fields=[
                ("name", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("until", models.FloatField()),
                ("has_providers", models.BooleanField()),
                ("serves_all", models.BooleanField(help_text="Not only one run, as the verify command does.")),
            ],
        ),
        migrations.CreateModel(
            name="Provider",
            fields=[
                ("name", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("announced_rate", models.PositiveIntegerField(default=0)),
                ("sent", models.JSONField(default=list, help_text="[time, calls] for the last minute.")),
                ("next_at", models.FloatField(default=0)),
                ("limited_at", models.FloatField(default=0, help_text="Its last 429.")),
                ("paused_until", models.FloatField(default=0)),
                ("fault", models.CharField(blank=True, max_length=100)),
                ("trouble_since", models.FloatField(default=0)),
                ("failures", models.PositiveIntegerField(default=0, help_text="In a row.")),
                (
                    "rests",
                    models.PositiveIntegerField(
                        default=0, help_text="In a row. While there are any, it is only probed."
                    ),
                ),
                ("notice", models.TextField(blank=True, help_text="Waiting to be mailed to staff.")),
                ("noticed_at", models.FloatField(default=0)),
                ("balance", models.JSONField(default=dict, help_text="See `engine.books`.")),
            ],
        ),
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=60)),
                ("prefix", models.CharField(max_length=10)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("used_at", models.DateTimeField(null=True)),
                ("window_start", models.FloatField(default=0)),
                ("window_used", models.PositiveIntegerField(default=0)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="api_keys",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Flight",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("gstin", models.CharField(max_length=15)),
                ("kind", models.CharField(max_length=12)),
                ("dispatcher", models.CharField(max_length=32)),
                ("provider", models.CharField(max_length=30)),
                ("token", models.CharField(help_text="Shared by the numbers of one call.", max_length=50)),
                ("run_id", models.BigIntegerField()),
                ("lookup_id", models.BigIntegerField()),
                ("hold_id", models.BigIntegerField(help_text="Empty once its run has closed.", null=True)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("gstin", "kind"), name="one_call_a_number")],
            },
        ),
        migrations.CreateModel(
            name="ProviderDay",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("provider", models.CharField(max_length=30)),
                ("day", models.DateField()),
                ("calls", models.PositiveIntegerField(default=0)),
                ("found", models.PositiveIntegerField(default=0)),
                ("not_found", models.PositiveIntegerField(default=0)),
                ("unsupported", models.PositiveIntegerField(default=0)),
                ("failed", models.PositiveIntegerField(default=0)),
                ("limited", models.PositiveIntegerField(default=0, verbose_name="429s")),
                ("maybe_billed", models.PositiveIntegerField(default=0, verbose_name="may have billed twice")),
                ("milliseconds", models.BigIntegerField(default=0)),
                ("billed", models.PositiveIntegerField(default=0)),
                ("free", models.PositiveIntegerField(default=0, verbose_name="given free")),
                (
                    "billed_extra",
                    models.PositiveIntegerField(default=0, help_text="Billed beyond one for each record."),
                ),
                ("fall", models.PositiveIntegerField(default=0)),
                ("balances", models.PositiveIntegerField(default=0, help_text="Replies that reported a balance.")),
                ("charged", models.PositiveIntegerField(default=0, verbose_name="charged to users")),
            ],
            options={
                "verbose_name": "provider day",
                "constraints": [models.UniqueConstraint(fields=("day", "provider"), name="one_day_a_provider")],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "key",
                    models.CharField(
                        default=verify.models.runs.new_key,
                        help_text="In its URL and the ledger.",
                        max_length=32,
                        unique=True,
                    ),
                ),
                (
                    "submission",
                    models.CharField(help_text="Twice submitted is one run.", max_length=64, null=True, unique=True),
                ),
                ("title", models.CharField(max_length=200)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("paste", "Pasted list"),
                            ("file", "File"),
                            ("api", "API request"),
                            ("recheck", "Recheck"),
                            ("watchlist", "Watchlist recheck"),
                        ],
                        max_length=10,
                    ),
                ),
                ("visitor", models.CharField(blank=True, db_index=True, max_length=64)),
                ("address", models.CharField(blank=True, max_length=45)),
                ("on_trial", models.BooleanField(default=False, help_text="Its not-found answers use a daily budget.")),
                ("with_filings", models.BooleanField(default=False)),
                ("customers", models.BooleanField(default=False)),
                ("from_portal", models.BooleanField(default=False)),
                ("own_gstin", models.CharField(blank=True, max_length=15)),
                ("sheets", models.JSONField(default=list)),
                ("credit_cap", models.PositiveIntegerField(null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[("draft", "Draft"), ("running", "Running"), ("done", "Done")],
                        db_index=True,
                        max_length=8,
                    ),
                ),
                ("stop", models.CharField(blank=True, help_text="Why it starts no more calls.", max_length=12)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now, help_text="Or last resumed.")),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "deadline",
                    models.DateTimeField(help_text="An API request's run charges nothing after this.", null=True),
                ),
                ("mail_due", models.BooleanField(default=False)),
                ("size", models.PositiveIntegerField(verbose_name="rows")),
                ("asked", models.PositiveIntegerField(default=0, help_text="Lookups queued when it last started.")),
                ("pending", models.PositiveIntegerField(default=0)),
                ("credits", models.PositiveIntegerField(default=0)),
                ("quota_used", models.PositiveIntegerField(default=0)),
                ("free", models.PositiveIntegerField(default=0, help_text="Numbers answered at no cost.")),
                (
                    "tally",
                    models.JSONField(default=dict, help_text="Kept up to date so that no page has to count rows."),
                ),
                (
                    "account",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="billing.account",
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="rechecks",
                        to="verify.run",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("gstin", models.CharField(max_length=15, verbose_name="GSTIN")),
                (
                    "kind",
                    models.CharField(
                        choices=[("registration", "Registration"), ("filings", "Filing history")], max_length=12
                    ),
                ),
                ("found", models.BooleanField()),
                ("source", models.CharField(max_length=30)),
                ("checked_at", models.DateTimeField(help_text="When it was true.")),
                ("expires_at", models.DateTimeField(help_text="When it stops serving as the cache.")),
                ("legal_name", models.TextField()),
                ("trade_name", models.TextField()),
                ("status", models.TextField()),
                ("taxpayer_type", models.TextField()),
                ("address", models.TextField()),
                ("registered_on", models.DateField(null=True)),
                ("cancelled_on", models.DateField(null=True)),
                ("details", models.JSONField(default=dict)),
                ("raw", models.TextField()),
            ],
            options={
                "indexes": [models.Index(fields=["gstin", "kind", "checked_at"], name="snapshots_of_a_number")],
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("content", models.BinaryField()),
                ("choices", models.JSONField(default=dict)),
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="upload", to="verify.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Watchlist",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                (
                    "schedule",
                    models.CharField(
                        choices=[("manual", "Only by hand"), ("weekly", "Weekly"), ("monthly", "Monthly")],
                        default="manual",
                        max_length=8,
                    ),
                ),
                (
                    "weekday",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (0, "Monday"),
                            (1, "Tuesday"),
                            (2, "Wednesday"),
                            (3, "Thursday"),
                            (4, "Friday"),
                            (5, "Saturday"),
                            (6, "Sunday"),
                        ],
                        default=0,
                    ),
                ),
                ("month_day", models.PositiveSmallIntegerField(default=25)),
                ("credit_cap", models.PositiveIntegerField(null=True)),
                ("with_filings", models.BooleanField(default=False)),
                ("emails", models.BooleanField(default=True)),
                ("next_at", models.DateTimeField(db_index=True, null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="watchlists",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Watched",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("gstin", models.CharField(max_length=15)),
                (
                    "filings",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="verify.snapshot",
                    ),
                ),
                (
                    "snapshot",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="verify.snapshot",
                    ),
                ),
                (
                    "watchlist",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="suppliers",
                        to="verify.watchlist",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="watchlist",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="runs", to="verify.watchlist"
            ),
        ),
        migrations.CreateModel(
            name="Row",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveIntegerField()),
                ("first", models.BooleanField(help_text="The first row with this GSTIN, which carries its cost.")),
                ("weight", models.BigIntegerField(help_text="Its tax without the sign, to sort by.")),
                ("input", models.TextField()),
                ("gstin", models.CharField(max_length=15)),
                ("fault", models.TextField()),
                ("repair", models.CharField(max_length=15)),
                ("name", models.TextField()),
                ("pan", models.TextField()),
                ("invoice", models.TextField()),
                ("invoice_date", models.DateField(null=True)),
                ("tax", models.BigIntegerField(null=True)),
                ("tax_unread", models.BooleanField()),
                ("reverse_charge", models.BooleanField()),
                ("notes", models.TextField()),
                ("sheet", models.PositiveIntegerField()),
                ("line", models.PositiveIntegerField()),
                ("cells", models.TextField()),
                ("outcome", models.CharField(max_length=10)),
                ("open", models.BooleanField()),
                ("verdict", models.PositiveSmallIntegerField()),
                ("reasons", models.TextField()),
                ("stale", models.BooleanField()),
                ("change_rank", models.PositiveSmallIntegerField()),
                ("change", models.TextField()),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rows",
                        to="verify.run",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["run", "gstin"], name="rows_of_a_number"),
                    models.Index(fields=["run", "verdict", "-weight", "position"], name="problems_first"),
                ],
                "constraints": [models.UniqueConstraint(fields=("run", "position"), name="one_row_a_position")],
            },
        ),
        migrations.CreateModel(
            name="Lookup",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "owner",
                    models.BigIntegerField(
                        help_text="The run's user, to find what they saw without a join.", null=True
                    ),
                ),
                ("gstin", models.CharField(max_length=15)),
                (
                    "kind",
                    models.CharField(
                        choices=[("registration", "Registration"), ("filings", "Filing history")], max_length=12
                    ),
                ),
                ("priority", models.PositiveIntegerField()),
                ("not_before", models.DateTimeField(help_text="The oldest answer it accepts.")),
                ("state", models.CharField(max_length=10)),
                ("why", models.CharField(db_default="", max_length=12)),
                ("by_quota", models.BooleanField(db_default=False)),
                ("active_at", models.DateTimeField(null=True)),
                ("attempts", models.PositiveSmallIntegerField(db_default=0)),
                ("turned_away", models.PositiveSmallIntegerField(db_default=0)),
                ("retry_at", models.FloatField(db_default=0)),
                (
                    "refused_by",
                    models.TextField(db_default="", help_text="Providers that cannot check it, each in <>."),
                ),
                ("failed_by", models.CharField(db_default="", max_length=30)),
                (
                    "hold",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="lookup",
                        to="billing.hold",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lookups",
                        to="verify.run",
                    ),
                ),
                (
                    "earlier",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="verify.snapshot",
                    ),
                ),
                (
                    "snapshot",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="verify.snapshot",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["run", "state", "kind", "priority"], name="queue")],
                "constraints": [
                    models.UniqueConstraint(fields=("gstin", "run", "kind"), name="one_lookup_a_number"),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("snapshot__isnull", False),
                            ("state__in", ["pending", "deferred", "failed"]),
                            _connector="OR",
                        ),
                        name="answers_have_snapshots",
                    ),
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="watchlist",
            constraint=models.UniqueConstraint(fields=("user", "name"), name="one_list_a_name"),
        ),
        migrations.AddConstraint(
            model_name="watched",
            constraint=models.UniqueConstraint(fields=("watchlist", "gstin"), name="watched_once"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["user", "created_at"], name="runs_of_a_user"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(condition=models.Q(("mail_due", True)), fields=["id"], name="runs_to_mail"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "running")), fields=("watchlist",), name="one_recheck_at_a_time"
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("credit_cap", None), ("credits__lte", models.F("credit_cap")), _connector="OR"),
                name="run_within_cap",
            ),
        ),
    ]
