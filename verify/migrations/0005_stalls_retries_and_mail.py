import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("billing", "0006_flag_past_payments"),
        ("verify", "0004_when_an_answer_was_seen"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="advanced_at",
            field=models.FloatField(default=0, help_text="When a lookup last ended, in seconds since the epoch."),
        ),
        migrations.AddField(
            model_name="run",
            name="mail_at",
            field=models.DateTimeField(
                default=django.utils.timezone.now, help_text="Put off while it is being sent, or if that failed."
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="mailed",
            field=models.JSONField(default=dict, help_text="What its last email said, so that none is repeated."),
        ),
        migrations.AddField(
            model_name="run",
            name="retries_left",
            field=models.PositiveSmallIntegerField(default=0, help_text="A scheduled recheck tries again."),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(condition=models.Q(("retries_left__gt", 0)), fields=["id"], name="runs_to_retry"),
        ),
    ]
