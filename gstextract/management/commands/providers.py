from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from billing import razorpay
from gstextract.accounts.models import User
from gstextract.management import trials
from gstextract.management.common import check_address, open_database
from gstextract.management.trials import Outcome, Result
from verify import registry
from verify.registry.adapter import Adapter


class Command(BaseCommand):
    help = "Tries each provider, Razorpay and mail, after saying what may be billed. Exits 1 if any fails."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--gstin", default="", help="a registered number that files returns")
        parser.add_argument("--email", default="", help="who gets the mail; by default, the first staff account")
        parser.add_argument("--dry-run", action="store_true", help="only say what may be billed")

    def handle(self, *args: Any, gstin: str, email: str, dry_run: bool, **options: Any) -> None:
        # Its check character is not tested, since vendors' test numbers fail it.
        if gstin and not (gstin.isascii() and gstin.isalnum() and len(gstin) == 15):
            raise CommandError("--gstin takes 15 letters and digits.")
        if email:
            check_address(email)
        adapters = [registry.connect(config) for config in settings.PROVIDERS]

        self.say("What may be billed:")
        for cost in list(costs(adapters, email)) or ["Nothing."]:
            self.say(f"  {cost}")
        if dry_run:
            self.say("Nothing was checked.")
            return

        if not email and trials.mail_is_set_up():
            email = first_staff_address()
        self.say("")
        counts: Counter[Outcome] = Counter()
        for result in results(adapters, gstin.upper(), email):
            counts[result.outcome] += 1
            self.say(f"{result.outcome:<12} {result.subject}: {result.detail}")
        self.say("\n" + ", ".join(f"{counts[outcome]} {outcome.lower()}" for outcome in Outcome) + ".")
        if counts[Outcome.FAILED]:
            raise CommandError("Not everything works. See the lines marked FAILED.")

    def say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()  # before the next call, even into a pipe


def first_staff_address() -> str:
    """Not for a dry run, since opening the database can migrate it."""
    open_database()
    staff = User.objects.filter(is_staff=True, is_active=True).order_by("pk")
    return staff.values_list("email", flat=True).first() or ""


def costs(adapters: list[Adapter], email: str) -> Iterator[str]:
    for adapter in adapters:
        yield f"{adapter.config.name}: up to {trials.provider_calls(adapter)} calls"
    if razorpay.is_set_up():
        yield "Razorpay: one payment link for Rs 1, cancelled at once and never paid"
    if trials.mail_is_set_up():
        recipient = email or "the first staff account, if there is one"
        yield f"Mail: one message, to {recipient}"


def results(adapters: list[Adapter], gstin: str, email: str) -> Iterator[Result]:
    if not adapters:
        advice = "No provider is set up. Set GSTEXTRACT_PROVIDERS and the provider's key."
        yield Result(Outcome.FAILED, "Providers", advice)
    for adapter in adapters:
        yield from trials.try_provider(adapter, gstin or adapter.test_number)
    yield from trials.try_razorpay(email)
    yield trials.try_mail(email)
