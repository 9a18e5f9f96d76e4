from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("verify", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="row",
            name="distributed",
            field=models.BooleanField(db_default=False),
        ),
    ]
