import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from gstextract.management.common import open_database, tune_interpreter, until_told_to_stop, user_for
from verify import verdicts
from verify.engine import forecast, plan, runs
from verify.engine.dispatcher import Dispatcher
from verify.export.paper import write_paper
from verify.export.table import write_csv
from verify.findings import WHY
from verify.intake.files import read_file
from verify.intake.items import MAX_BYTES, Listing, Refused
from verify.models import Run
from verify.registry.answers import FILINGS
from verify.templatetags.formats import breakdown
from verify.text import counted, grouped, one_line, rupees


class Command(BaseCommand):
    help = "Checks a list or register to its end. CSV goes to stdout, and progress to stderr."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="- for standard input")
        parser.add_argument("--user", required=True, metavar="EMAIL", help="the account that pays")
        parser.add_argument("--filings", action="store_true", help="include return filing, for 1 more credit each")
        parser.add_argument("--max-credits", type=int, metavar="N", help="defer what would cost more")
        parser.add_argument("--xlsx", type=Path, metavar="FILE", help="also write the working paper")

    def handle(self, *args: Any, file: Path, user: str, filings: bool, xlsx: Path | None, **options: Any) -> None:
        cap = options["max_credits"]
        if cap is not None and not 0 <= cap < 10**9:
            raise CommandError("--max-credits must be 0 or more.")
        if filings and not plan.can_fetch(FILINGS):
            raise CommandError("--filings needs a provider that has them: sandbox or gstinapi_com.")
        if xlsx and (xlsx.exists() or not xlsx.parent.is_dir()):
            raise CommandError(f"--xlsx needs a new file in a folder that exists, which {xlsx} is not.")
        listing = self.read(file)
        open_database()
        tune_interpreter()
        title = one_line(file.name, 200)
        run = Run(user=user_for(user), origin=Run.Origin.FILE, title=title, with_filings=filings, credit_cap=cap)
        interrupted = self.see_through(run, listing)
        write_csv(run, sys.stdout.buffer)
        if xlsx:
            with xlsx.open("wb") as paper:
                write_paper(run, paper)
        self.say(f"{verdicts.headline(run.tally)}. {breakdown(run.tally)}. {counted(run.credits, 'credit')} used.")
        for label, tax in verdicts.stakes(run.tally):
            self.say(f"{label}: {rupees(tax)}.")
        if notice := verdicts.filing_notice(run.with_filings, run.customers, run.tally):
            self.say(notice)
        for why in runs.why_unanswered(run):
            self.say(f"Some were not checked: {WHY[why]}.")
        if interrupted:
            sys.exit(130)

    def say(self, text: str) -> None:
        self.stderr.write(text, style_func=str)

    def read(self, file: Path) -> Listing:
        try:
            with sys.stdin.buffer if str(file) == "-" else file.open("rb") as source:
                listing = read_file(source.read(MAX_BYTES + 1))
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from None
        except Refused as refused:
            raise CommandError(str(refused)) from None
        for sheet in listing.sheets:
            for why, count in sheet["left_out"].items():
                self.say(f"Left out of {sheet['name'] or 'the file'}: {why} ({count})")
        return listing

    def see_through(self, run: Run, listing: Listing) -> bool:
        """Says whether it was interrupted, in which case what had not started is deferred."""
        with Dispatcher(only=run.key):
            plan.submit(run, listing)
            said_at, finished = time.monotonic(), False
            with until_told_to_stop():
                while run.state == Run.State.RUNNING:
                    time.sleep(0.05)
                    run.refresh_from_db(fields=["state", "tally", "advanced_at"])
                    if time.monotonic() - said_at > 2:
                        said_at, done = time.monotonic(), run.size - run.tally.get("open", 0)
                        self.say(f"{grouped(done)} of {counted(run.size, 'row')}. {forecast.hold_up(run)}".strip())
                finished = True
            if not finished:
                runs.cancel(run)
        if not finished:
            runs.cancel(run)  # a call that was out may have failed, which leaves its lookup waiting
        run.refresh_from_db()
        return not finished
