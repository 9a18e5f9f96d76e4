from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import connection

from gstextract import storage
from gstextract.management.common import open_database
from verify.engine import audit


class Command(BaseCommand):
    help = "Checks SQLite's file for damage, and the money rules against the data. Exits 1 on a fault."

    def handle(self, *args: Any, **options: Any) -> None:
        if connection.vendor == "sqlite":
            storage.check_file()
            self.stdout.write("The database file is intact.")
        open_database()
        mismatches = audit.mismatches()
        for wrong, ids in mismatches.items():
            self.stdout.write(f"{wrong}: id {', '.join(map(str, ids))}")
        if mismatches:
            raise CommandError("The audit failed.")
        self.stdout.write(f"All {len(audit.checks())} checks pass.")
