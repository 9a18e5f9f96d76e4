"""Takes addresses out of the records that outlive a user: the ledger and the admin's log.

This is the one time that ledger entries are edited. Only the way in which they name staff changes.
"""

from typing import Any

from django.conf import settings
from django.db import migrations
from django.db.models import CharField
from django.db.models.functions import Cast


def name_staff_by_account(apps: Any, schema_editor: Any) -> None:
    Account = apps.get_model("billing", "Account")
    Entry = apps.get_model("billing", "Entry")
    User = apps.get_model(settings.AUTH_USER_MODEL)
    former_staff: dict[str, int] = {}
    for entry in list(Entry.objects.filter(actor__contains="@").order_by("pk")):
        # Someone who signed up later with the same address is another person.
        user = User.objects.filter(email=entry.actor, date_joined__lte=entry.created_at).first()
        if user:
            entry.staff, _ = Account.objects.get_or_create(user=user)
            entry.actor = ""
        else:
            number = former_staff.setdefault(entry.actor, len(former_staff) + 1)
            entry.actor = f"former staff {number}"
        entry.save()


def clean_admin_log(apps: Any, schema_editor: Any) -> None:
    log = apps.get_model("admin", "LogEntry").objects
    user_ids = apps.get_model(settings.AUTH_USER_MODEL).objects.values_list(Cast("pk", CharField()))
    about_users = log.filter(content_type__app_label="accounts", content_type__model="user")
    about_users.exclude(object_id__in=user_ids).update(object_repr="deleted user")
    # These do not say whose address it was, so deleting a user could never find them.
    log.filter(content_type__app_label="account").update(object_repr="an email address")


class Migration(migrations.Migration):
    dependencies = [
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("billing", "0007_entry_staff"),
    ]

    operations = [
        migrations.RunPython(name_staff_by_account, migrations.RunPython.noop),
        migrations.RunPython(clean_admin_log, migrations.RunPython.noop),
    ]
