import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("verify", "0002_distributed_credit"),
    ]

    operations = [
        migrations.AddField(
            model_name="lookup",
            name="last_known",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="verify.snapshot",
            ),
        ),
        migrations.AddField(
            model_name="row",
            name="partial",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="row",
            name="unfiled",
            field=models.BooleanField(db_default=False),
        ),
    ]
