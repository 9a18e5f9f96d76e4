from typing import Any

from django.db import migrations
from django.db.models import F


def flag_past_payments(apps: Any, schema_editor: Any) -> None:
    Flag = apps.get_model("billing", "Flag")
    Lot = apps.get_model("billing", "Lot")
    Purchase = apps.get_model("billing", "Purchase")
    paid = Purchase.objects.filter(state="paid")
    paid.update(amount_paid=F("price"))

    # Polling fetches these payments' ids and amounts, which were not kept.
    for purchase in Purchase.objects.filter(state="mismatch"):
        Flag.objects.create(kind="wrong_amount", account=purchase.account, purchase=purchase)

    for lot in Lot.objects.filter(owed__gt=0):
        purchase = paid.filter(lot=lot).first()
        Flag.objects.create(kind="spent", account=lot.account, purchase=purchase, lot=lot, credits=lot.owed)

    # Deleting an account emptied its lots, so one that has credits was bought afterwards.
    for purchase in paid.filter(account__user=None, lot__remaining__gt=0):
        Flag.objects.create(kind="no_account", account=purchase.account, purchase=purchase, lot=purchase.lot)


class Migration(migrations.Migration):
    dependencies = [("billing", "0005_flags_and_chargebacks")]

    operations = [migrations.RunPython(flag_past_payments, migrations.RunPython.noop)]
