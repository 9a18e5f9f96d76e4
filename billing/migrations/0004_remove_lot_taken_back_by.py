from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("billing", "0003_rebuild_statements")]

    operations = [migrations.RemoveField(model_name="lot", name="taken_back_by")]
