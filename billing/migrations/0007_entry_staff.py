import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("billing", "0006_flag_past_payments"),
    ]

    operations = [
        migrations.AddField(
            model_name="entry",
            name="staff",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="billing.account",
            ),
        ),
        migrations.AlterField(
            model_name="entry",
            name="actor",
            field=models.CharField(blank=True, help_text="Who acted, if not a member of staff.", max_length=254),
        ),
    ]
