import secrets

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from billing.models import Account, Hold
from billing.payers import Credits, Payer, Quota
from verify.models.registry import KINDS, Snapshot
from verify.text import counted


def new_key() -> str:
    return secrets.token_hex(16)


class Run(models.Model):
    """One verification of a list. Once it has started, it changes only inside `money()`."""

    class State(models.TextChoices):
        DRAFT = "draft"
        RUNNING = "running"
        DONE = "done"

    class Origin(models.TextChoices):
        PASTE = "paste", "Pasted list"
        FILE = "file", "File"
        API = "api", "API request"
        RECHECK = "recheck", "Recheck"
        WATCHLIST = "watchlist", "Watchlist recheck"

    key = models.CharField(max_length=32, default=new_key, unique=True, help_text="In its URL and the ledger.")
    submission = models.CharField(max_length=64, unique=True, null=True, help_text="Twice submitted is one run.")
    title = models.CharField(max_length=200)
    origin = models.CharField(max_length=10, choices=Origin)
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="rechecks")
    watchlist = models.ForeignKey("Watchlist", models.SET_NULL, null=True, related_name="runs")

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="runs")
    account = models.ForeignKey(Account, models.PROTECT, null=True, related_name="+", db_index=False)
    visitor = models.CharField(max_length=64, blank=True, db_index=True)
    address = models.CharField(max_length=45, blank=True)
    on_trial = models.BooleanField(default=False, help_text="Its not-found answers use a daily budget.")

    with_filings = models.BooleanField(default=False)
    customers = models.BooleanField(default=False)
    from_portal = models.BooleanField(default=False)
    own_gstin = models.CharField(max_length=15, blank=True)
    sheets = models.JSONField(default=list)
    credit_cap = models.PositiveIntegerField(null=True)

    state = models.CharField(max_length=8, choices=State, db_index=True)
    stop = models.CharField(max_length=12, blank=True, help_text="Why it starts no more calls.")
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(default=timezone.now, help_text="Or last resumed.")
    advanced_at = models.FloatField(default=0, help_text="When a lookup last ended, in seconds since the epoch.")
    finished_at = models.DateTimeField(null=True)
    deadline = models.DateTimeField(null=True, help_text="An API request's run charges nothing after this.")
    mail_due = models.BooleanField(default=False)
    mail_at = models.DateTimeField(default=timezone.now, help_text="Put off while it is being sent, or if that failed.")
    mailed = models.JSONField(default=dict, help_text="What its last email said, so that none is repeated.")
    retries_left = models.PositiveSmallIntegerField(default=0, help_text="A scheduled recheck tries again.")

    size = models.PositiveIntegerField("rows")
    asked = models.PositiveIntegerField(default=0, help_text="Lookups queued when it last started.")
    pending = models.PositiveIntegerField(default=0)
    credits = models.PositiveIntegerField(default=0)
    quota_used = models.PositiveIntegerField(default=0)
    free = models.PositiveIntegerField(default=0, help_text="Numbers answered at no cost.")
    tally = models.JSONField(default=dict, help_text="Kept up to date so that no page has to count rows.")

    class Meta:
        indexes = [
            models.Index(name="runs_of_a_user", fields=["user", "created_at"]),
            models.Index(name="runs_to_retry", fields=["id"], condition=Q(retries_left__gt=0)),
            models.Index(name="runs_to_mail", fields=["id"], condition=Q(mail_due=True)),
        ]
        constraints = [
            models.UniqueConstraint(name="one_recheck_at_a_time", fields=["watchlist"], condition=Q(state="running")),
            models.CheckConstraint(
                name="run_within_cap", condition=Q(credit_cap=None) | Q(credits__lte=F("credit_cap"))
            ),
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.key])

    def lower_cap_to(self, cap: int | None) -> None:
        """A cap that is lower already stays. None is no cap."""
        if cap is not None and (self.credit_cap is None or cap < self.credit_cap):
            self.credit_cap = cap

    @property
    def payer(self) -> Payer:
        return Credits(self.account_id) if self.account_id else Quota(self.address)

    @property
    def most_for_each(self) -> int:
        """What one supplier can cost: its registration, and perhaps its filing history."""
        return 2 if self.with_filings else 1

    @property
    def unit(self) -> str:
        """What it is paid in."""
        return "credit" if self.account_id else "lookup"

    @property
    def ledger_label(self) -> str:
        """The ledger outlives the run, so it names no file and no client."""
        return f"{ORIGINS[self.origin]}, {counted(self.size, 'row')}"


ORIGINS = dict(Run.Origin.choices)


class Upload(models.Model):
    """A draft's file, kept so that it can be read again with other columns. It goes when the run starts."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="upload")
    content = models.BinaryField()
    choices = models.JSONField(default=dict)


class Row(models.Model):
    """One line of the input, and its verdict. See `intake.items.Item` and `engine.rows.Mark`."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="rows", db_index=False)
    position = models.PositiveIntegerField()
    first = models.BooleanField(help_text="The first row with this GSTIN, which carries its cost.")
    weight = models.BigIntegerField(help_text="Its tax without the sign, to sort by.")

    input = models.TextField()
    gstin = models.CharField(max_length=15)
    fault = models.TextField()
    repair = models.CharField(max_length=15)
    name = models.TextField()
    pan = models.TextField()
    invoice = models.TextField()
    invoice_date = models.DateField(null=True)
    tax = models.BigIntegerField(null=True)
    tax_unread = models.BooleanField()
    reverse_charge = models.BooleanField()
    distributed = models.BooleanField(db_default=False)
    notes = models.TextField()
    sheet = models.PositiveIntegerField()
    line = models.PositiveIntegerField()
    cells = models.TextField()

    outcome = models.CharField(max_length=10)
    open = models.BooleanField()
    verdict = models.PositiveSmallIntegerField()
    reasons = models.TextField()
    partial = models.BooleanField(db_default=False)
    unfiled = models.BooleanField(db_default=False)
    stale = models.BooleanField()
    change_rank = models.PositiveSmallIntegerField()
    change = models.TextField()

    class Meta:
        indexes = [
            models.Index(name="rows_of_a_number", fields=["run", "gstin"]),
            models.Index(name="problems_first", fields=["run", "verdict", "-weight", "position"]),
        ]
        constraints = [models.UniqueConstraint(name="one_row_a_position", fields=["run", "position"])]


class Lookup(models.Model):
    """One distinct GSTIN and kind in a run: the unit of work and of billing. This table is the queue."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="lookups", db_index=False)
    owner = models.BigIntegerField(null=True, help_text="The run's user, to find what they saw without a join.")
    gstin = models.CharField(max_length=15)
    kind = models.CharField(max_length=12, choices=KINDS)
    priority = models.PositiveIntegerField()
    not_before = models.DateTimeField(help_text="The oldest answer it accepts.")

    state = models.CharField(max_length=10)
    why = models.CharField(max_length=12, db_default="")
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, null=True, related_name="+", db_index=False)
    hold = models.OneToOneField(Hold, models.SET_NULL, null=True, related_name="lookup")
    by_quota = models.BooleanField(db_default=False)
    seen_at = models.DateTimeField(null=True, help_text="When its user was given the answer, whoever fetched it.")

    earlier = models.ForeignKey(Snapshot, models.PROTECT, null=True, related_name="+", db_index=False)
    last_known = models.ForeignKey(Snapshot, models.PROTECT, null=True, related_name="+", db_index=False)
    active_at = models.DateTimeField(null=True)

    attempts = models.PositiveSmallIntegerField(db_default=0)
    turned_away = models.PositiveSmallIntegerField(db_default=0)
    retry_at = models.FloatField(db_default=0)
    refused_by = models.TextField(db_default="", help_text="Providers that cannot check it, each in <>.")
    failed_by = models.CharField(max_length=30, db_default="")

    class Meta:
        indexes = [models.Index(name="queue", fields=["run", "state", "kind", "priority"])]
        constraints = [
            models.UniqueConstraint(name="one_lookup_a_number", fields=["gstin", "run", "kind"]),
            models.CheckConstraint(
                name="answers_have_snapshots",
                condition=Q(snapshot__isnull=False) | Q(state__in=["pending", "deferred", "failed"]),
            ),
        ]
