from typing import Any

from django.core.management import BaseCommand, CommandError

from gstextract.management.common import open_database
from verify.engine import audit


class Command(BaseCommand):
    help = "Checks every money rule that can be checked from the data. Exits 1 on a mismatch."

    def handle(self, *args: Any, **options: Any) -> None:
        open_database()
        mismatches = audit.mismatches()
        for wrong, ids in mismatches.items():
            self.stdout.write(f"{wrong}: id {', '.join(map(str, ids))}")
        if mismatches:
            raise CommandError("The audit failed.")
        self.stdout.write(f"All {len(audit.checks())} checks pass.")
