from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from verify import registry
from verify.registry.answers import Ask, Failure, Found, NotFound


class Command(BaseCommand):
    help = "Tests each provider's key with one lookup, which the provider may bill. Exits 1 if any fails."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--gstin", default="", help="the number to ask for; its check character is not tested")

    def handle(self, *args: Any, gstin: str, **options: Any) -> None:
        if not settings.PROVIDERS:
            raise CommandError("No provider is set up. Set GSTEXTRACT_PROVIDERS and the provider's key.")
        if gstin and not (gstin.isascii() and gstin.isalnum()):
            raise CommandError("--gstin takes letters and digits only.")
        failed = []
        for config in settings.PROVIDERS:
            adapter = registry.connect(config)
            reply = adapter.fetch([ask := Ask(gstin.upper() or adapter.test_number)])
            answer = reply.answers[0]
            if isinstance(answer, Failure):
                failed.append(config.name)
                self.stdout.write(f"{config.name} {answer.fault.value}: {answer.detail}")
                continue
            said = "no record" if isinstance(answer, NotFound) else "a number it cannot check"
            facts = [
                f"{ask.gstin} is {f'{answer.legal_name} ({answer.status})' if isinstance(answer, Found) else said}"
            ]
            facts += [f"{reply.seconds * 1000:.0f} ms", f"{config.rate or reply.rate or 'unlimited'} a minute"]
            facts += [f"{reply.balance} credits left"] * (reply.balance is not None)
            self.stdout.write(f"{config.name} works: {'; '.join(facts)}")
        if failed:
            raise CommandError(f"Not working: {', '.join(failed)}")
