import time
from typing import Any

from django.core.management import BaseCommand

from gstextract.housekeeping import working
from gstextract.management.common import open_database, refuse_if_unsafe, tune_interpreter, until_told_to_stop


class Command(BaseCommand):
    help = "Runs the dispatcher and housekeeping, without the site."

    def handle(self, *args: Any, **options: Any) -> None:
        refuse_if_unsafe()
        open_database()
        tune_interpreter()
        with until_told_to_stop(), working():
            self.stdout.write("Working. Ctrl-C finishes the calls in flight and stops.")
            self.stdout.flush()
            while True:
                time.sleep(1)
