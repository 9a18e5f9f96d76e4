"""Leaves each account with only its own address.

Links that went to the others die with them: a confirmation names its row, and a reset link is signed
with all the addresses that the account had.
"""

from typing import Any

from django.db import migrations
from django.db.models import F


def remove_extra_addresses(apps: Any, schema_editor: Any) -> None:
    addresses = apps.get_model("account", "EmailAddress").objects
    addresses.exclude(email=F("user__email")).delete()
    addresses.update(primary=True)


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_pending_email_and_outbox"),
        ("account", "0009_emailaddress_unique_primary_email"),
    ]

    operations = [migrations.RunPython(remove_extra_addresses, migrations.RunPython.noop)]
