"""A draft is a planned run that waits for its preview to be accepted."""

from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from billing.gate import money
from verify.engine import bell, endings, plan
from verify.findings import PENDING
from verify.intake.files import read_file
from verify.intake.items import Listing
from verify.intake.listing import Choices
from verify.models import Run, Snapshot, Upload
from verify.registry.answers import FILINGS, REGISTRATION

GOES_STALE = timedelta(minutes=30)


def create(run: Run, listing: Listing, content: bytes, choices: Choices) -> Run:
    return plan.submit(run, listing, upload=Upload(content=content, choices=choices))


def revise(draft: Run, choices: Choices | None, with_filings: bool) -> None:
    """Reads the file again and plans afresh, at the same address. May raise `Refused`, changing nothing."""
    upload = Upload.objects.filter(run=draft).first()
    if upload is None:  # it has been started or revised meanwhile, and that stands
        return
    content, choices = bytes(upload.content), upload.choices if choices is None else choices
    listing = read_file(content, choices)
    kept = {name: getattr(draft, name) for name in ("key", "submission", "title", "origin", "user_id")}
    with money():
        if Run.objects.filter(pk=draft.pk, state=Run.State.DRAFT).delete()[0]:
            create(Run(with_filings=with_filings, **kept), listing, content, choices)


def fresh_lookups(run: Run) -> tuple[int, int]:
    """The registrations to fetch, and the most filing histories."""
    registrations = run.lookups.filter(state=PENDING, kind=REGISTRATION).count()
    histories = run.lookups.filter(state=PENDING, kind=FILINGS).count()
    return registrations, histories + registrations * run.with_filings


def overtaken(draft: Run) -> bool:
    """Whether a newer answer has come for any number that the cache answered at the preview."""
    same_number = Snapshot.objects.filter(gstin=OuterRef("gstin"), kind=OuterRef("kind"))
    return draft.lookups.filter(Exists(same_number.filter(checked_at__gt=OuterRef("snapshot__checked_at")))).exists()


def launch(draft: Run, credit_cap: int) -> None:
    """Starts it, once. It costs no more than `credit_cap`, the figure that its preview showed."""
    if timezone.now() - draft.created_at > GOES_STALE or overtaken(draft):
        revise(draft, None, draft.with_filings)
    with money():
        run = Run.objects.filter(key=draft.key, state=Run.State.DRAFT).first()
        if run is None:
            return
        run.state, run.credit_cap, run.started_at = Run.State.RUNNING, credit_cap, timezone.now()
        run.on_trial = run.payer.on_trial()
        run.save()
        run.lookups.update(owner=run.user_id, seen_at=run.started_at)
        Upload.objects.filter(run=run).delete()
        if not run.pending:
            endings.finish(run)
    bell.ring()
