from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from gstextract.management.common import open_database, user_for
from verify.models import ApiKey
from verify.text import one_line


class Command(BaseCommand):
    help = "Prints a new API key. It cannot be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--name", default="Command line")

    def handle(self, *args: Any, email: str, name: str, **options: Any) -> None:
        open_database()
        self.stdout.write(ApiKey.issue(user_for(email).pk, one_line(name, 60)))
