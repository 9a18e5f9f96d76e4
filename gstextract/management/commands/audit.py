from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import connection

from billing.models import Account, Entry
from gstextract import storage
from gstextract.management.common import open_database
from verify.engine import audit
from verify.text import counted, grouped


class Command(BaseCommand):
    help = "Checks SQLite's file for damage, and the money rules against the data. Exits 1 on a fault."

    def handle(self, *args: Any, **options: Any) -> None:
        is_sqlite = connection.vendor == "sqlite"
        if is_sqlite:
            storage.check_file()
        is_new = open_database()
        name = connection.settings_dict["NAME"]
        accounts = Account.objects.count()
        size = describe_size(accounts, Entry.objects.count())
        if is_new:
            self.stdout.write(f"There was no database at {name}, so an empty one was made.")
            self.stdout.write(f"Nothing was checked: {size}.")
            return

        if is_sqlite:
            self.stdout.write("The database file is intact.")
        mismatches = audit.mismatches()
        self.stdout.write(f"Checked {size}.")
        for wrong, ids in mismatches.items():
            self.stdout.write(f"{wrong}: id {', '.join(map(str, ids))}")
        if mismatches:
            raise CommandError("The audit failed.")
        if accounts:
            self.stdout.write(f"All {len(audit.checks())} checks pass.")
        else:  # any command makes an empty database, so this may not be the one that was meant
            self.stdout.write(f"The database has no accounts. If you expected some, {name} is the wrong one.")


def describe_size(accounts: int, entries: int) -> str:
    noun = "ledger entry" if entries == 1 else "ledger entries"
    return f"{counted(accounts, 'account')} and {grouped(entries)} {noun}"
