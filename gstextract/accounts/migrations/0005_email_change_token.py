from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_run_claims"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="user",
            name="pending_email",
        ),
        migrations.AddField(
            model_name="user",
            name="email_change_number",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="user",
            name="email_change_token",
            field=models.TextField(blank=True, editable=False),
        ),
    ]
