from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from billing import ledger
from billing.payers import Credits
from gstextract.accounts.models import User
from gstextract.management.common import check_address, open_database, user_for
from verify.text import counted, grouped, one_line


class Command(BaseCommand):
    help = "Grants credits to an account."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("credits", type=int)
        parser.add_argument("--create", action="store_true", help="make the account, with no welcome credits")
        parser.add_argument("--days", type=int, help="days until they expire; never, by default")
        parser.add_argument("--reason", default="", help="shown on the statement")

    def handle(self, *args: Any, email: str, credits: int, create: bool, days: int | None, **options: Any) -> None:
        if not 0 < credits <= ledger.MAX_GRANT:
            raise CommandError(f"CREDITS must be from 1 to {ledger.MAX_GRANT:,}.")
        if days is not None and not 0 < days <= 3650:
            raise CommandError("--days must be from 1 to 3650.")
        email = email.strip().lower()
        check_address(email)
        open_database()
        if create and not User.objects.filter(email=email).exists():
            User.objects.create_user(email)
            self.stdout.write(f"Made the account. To give it a password: gstextract changepassword {email}")
        account = ledger.account_of(user_for(email))
        ledger.grant(account, credits, valid_days=days, actor="command line", reason=one_line(options["reason"], 500))
        self.stdout.write(
            f"Granted {counted(credits, 'credit')}. {email} has {grouped(Credits(account.pk).available())}."
        )
