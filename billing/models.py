from typing import Any, NoReturn

from django.conf import settings
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.utils import timezone


class Gate(models.Model):
    """The one row that every money transaction updates first. See `billing.gate`."""

    turns = models.BigIntegerField(default=0)


class Account(models.Model):
    """Owns lots, and outlives a deleted user so that the ledger still adds up."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="account")

    def __str__(self) -> str:
        return str(self.user or f"deleted user (account {self.pk})")

    @property
    def is_deleted(self) -> bool:
        return self.user_id is None


class Lot(models.Model):
    """Credits granted together."""

    class Kind(models.TextChoices):
        WELCOME = "welcome", "Welcome credits"
        PURCHASE = "purchase", "Purchase"
        STAFF = "staff", "Granted by staff"

    account = models.ForeignKey(Account, models.PROTECT, related_name="lots")
    kind = models.CharField(max_length=10, choices=Kind)
    credits = models.PositiveIntegerField()
    remaining = models.PositiveIntegerField()
    owed = models.PositiveIntegerField(default=0, help_text="Taken back, but already spent or on hold.")
    key = models.CharField(max_length=100, unique=True, null=True, help_text="Makes a grant happen once.")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.CheckConstraint(name="lot_within_grant", condition=Q(remaining__lte=F("credits")))]

    def __str__(self) -> str:
        return f"Lot {self.pk}"

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class TakeBackForm(models.Model):
    """A form that has taken credits back from a lot, kept so that sending it again takes no more."""

    lot = models.ForeignKey(Lot, models.PROTECT, related_name="+", db_index=False)
    key = models.CharField(max_length=24)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_take_back_a_form", fields=["lot", "key"])]


class Counter(models.Model):
    """One daily allowance, by India's calendar."""

    scope = models.CharField(max_length=100)
    day = models.DateField(db_index=True)
    used = models.PositiveIntegerField(default=0)
    limit = models.PositiveIntegerField()

    class Meta:
        verbose_name = "daily quota"
        constraints = [
            models.UniqueConstraint(name="one_counter_a_day", fields=["scope", "day"]),
            models.CheckConstraint(name="counter_within_limit", condition=Q(used__lte=F("limit"))),
        ]

    def __str__(self) -> str:
        return f"{self.scope} on {self.day}"


class Hold(models.Model):
    """One credit, or one unit of daily quota, reserved for one attempt. It ends once."""

    class State(models.TextChoices):
        OPEN = "open"
        SPENT = "spent"
        RELEASED = "released"

    payer = models.CharField(max_length=60)
    lot = models.ForeignKey(Lot, models.PROTECT, null=True, related_name="holds")
    counter = models.ForeignKey(Counter, models.CASCADE, null=True, related_name="holds")
    reference = models.CharField(max_length=60)
    state = models.CharField(max_length=8, choices=State, default=State.OPEN)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(name="holds_by_state", fields=["state", "payer"])]
        constraints = [
            models.CheckConstraint(
                name="hold_has_one_source",
                condition=Q(lot__isnull=False, counter=None) | Q(lot=None, counter__isnull=False),
            )
        ]

    def __str__(self) -> str:
        return f"Hold {self.pk}"


def refuse_change(*args: Any, **kwargs: Any) -> NoReturn:
    raise TypeError("The ledger is append-only: correct it with a new entry.")


class AppendOnly(models.QuerySet):
    update = delete = refuse_change


class Entry(models.Model):
    """The ledger. It names a run by an opaque reference, so deleting the run leaves it whole."""

    class Kind(models.TextChoices):
        GRANT = "grant"
        CHARGE = "charge"
        EXPIRY = "expiry"
        TAKE_BACK = "take_back"

    account = models.ForeignKey(Account, models.PROTECT, related_name="entries")
    lot = models.ForeignKey(Lot, models.PROTECT, related_name="entries")
    kind = models.CharField(max_length=10, choices=Kind)
    amount = models.IntegerField()
    hold = models.OneToOneField(Hold, models.PROTECT, null=True, related_name="entry")
    reference = models.CharField(max_length=60, db_index=True)
    label = models.CharField(max_length=200)
    # Staff are named by their account, which outlives them, and never by their address.
    staff = models.ForeignKey(Account, models.PROTECT, null=True, related_name="+", db_index=False)
    actor = models.CharField(max_length=254, blank=True, help_text="Who acted, if not a member of staff.")
    reason = models.CharField(max_length=500, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = AppendOnly.as_manager()
    save = delete = refuse_change

    class Meta:
        verbose_name = "ledger entry"
        verbose_name_plural = "ledger entries"
        constraints = [
            models.CheckConstraint(
                name="entry_fits_its_kind",
                condition=Q(kind="grant", amount__gt=0, hold=None)
                | Q(kind="charge", amount=-1, hold__isnull=False)
                | Q(kind__in=["expiry", "take_back"], amount__lt=0, hold=None),
            )
        ]

    def __str__(self) -> str:
        return f"Entry {self.pk}"


class Line(models.Model):
    """A statement line: one reference's entries from `first_entry` to `last_entry`, added up.

    Lines are stored so that no page has to read the ledger. `billing.lines` says where one ends.
    """

    account = models.ForeignKey(Account, models.PROTECT, related_name="lines", db_index=False)
    reference = models.CharField(max_length=60)
    kind = models.CharField(max_length=10, choices=Entry.Kind)
    label = models.CharField(max_length=200)
    amount = models.IntegerField()
    first_entry = models.BigIntegerField()
    last_entry = models.BigIntegerField()
    day = models.DateField(help_text="India's day, on which all of its entries were made.")
    updated_at = models.DateTimeField()
    open = models.BooleanField(default=False, help_text="Its run may still add charges to it.")

    class Meta:
        indexes = [
            models.Index(name="statement_order", fields=["account", "last_entry", "amount"]),
            models.Index(name="lines_of_a_day", fields=["account", "day"]),
            models.Index(name="open_lines", fields=["account"], condition=Q(open=True)),
        ]
        constraints = [
            models.UniqueConstraint(name="one_open_line_a_run", fields=["account", "reference"], condition=Q(open=True))
        ]


class FreeDay(models.Model):
    """The free lookups of one day's deleted runs. The ledger knows only what was charged."""

    account = models.ForeignKey(Account, models.PROTECT, related_name="free_days", db_index=False)
    day = models.DateField()
    lookups = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_free_count_a_day", fields=["account", "day"])]


class Pack(models.Model):
    """What is for sale."""

    name = models.CharField(max_length=60)
    credits = models.PositiveIntegerField(validators=[MinValueValidator(1)])
    price = models.PositiveIntegerField("price in paise", validators=[MinValueValidator(100)])
    valid_days = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1)], help_text="Empty: the credits never expire."
    )
    on_sale = models.BooleanField(default=True)

    class Meta:
        ordering = ["credits"]

    def __str__(self) -> str:
        return self.name


class Purchase(models.Model):
    """One payment link. It copies its pack's terms, so editing a pack changes no sale."""

    class State(models.TextChoices):
        OPEN = "open"
        PAID = "paid"
        CLOSED = "closed", "Expired or cancelled"
        MISMATCH = "mismatch", "Wrong amount"
        NO_ACCOUNT = "no_account", "Paid after the account was deleted"

    account = models.ForeignKey(Account, models.PROTECT, related_name="purchases")
    reference = models.CharField(max_length=40, unique=True)
    name = models.CharField(max_length=60)
    credits = models.PositiveIntegerField()
    price = models.PositiveIntegerField("price in paise")
    valid_days = models.PositiveSmallIntegerField(null=True)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    link_id = models.CharField(max_length=60, unique=True)
    link_url = models.TextField()
    payment_id = models.CharField(max_length=60, unique=True, null=True)
    amount_paid = models.PositiveIntegerField("paid in paise", null=True)
    lot = models.OneToOneField(Lot, models.PROTECT, null=True, related_name="purchase")
    reversed = models.PositiveIntegerField("credits refunded", default=0)
    return_to = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    poll_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(name="links_to_poll", fields=["state", "poll_at"])]

    def __str__(self) -> str:
        return self.reference

    @property
    def refunds(self) -> models.QuerySet["Refund"]:
        return Refund.objects.filter(payment_id=self.payment_id or "")


class Refund(models.Model):
    """Money that went back to a buyer. Stored by payment id alone, since it can arrive before its payment."""

    class Kind(models.TextChoices):
        REFUND = "refund"
        CHARGEBACK = "chargeback"

    kind = models.CharField(max_length=10, choices=Kind, default=Kind.REFUND)
    refund_id = models.CharField("refund or dispute id", max_length=60, unique=True)
    payment_id = models.CharField(max_length=60, db_index=True)
    amount = models.PositiveIntegerField("amount in paise")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.refund_id


class Flag(models.Model):
    """A payment or a lot that staff must look at, and what they made of it."""

    class Kind(models.TextChoices):
        WRONG_AMOUNT = "wrong_amount", "Wrong amount paid"
        NO_ACCOUNT = "no_account", "Paid after the account was deleted"
        SPENT = "spent", "Taken back, but already spent"

    kind = models.CharField(max_length=12, choices=Kind)
    account = models.ForeignKey(Account, models.PROTECT, related_name="flags")
    purchase = models.ForeignKey(Purchase, models.PROTECT, null=True, related_name="flags")
    lot = models.ForeignKey(Lot, models.PROTECT, null=True, related_name="flags")
    credits = models.PositiveIntegerField("credits already spent", default=0)
    raised_at = models.DateTimeField(default=timezone.now)
    cleared_at = models.DateTimeField(null=True)
    cleared_by = models.ForeignKey(Account, models.PROTECT, null=True, related_name="+")
    reason = models.CharField(max_length=500, blank=True)

    class Meta:
        verbose_name = "flagged payment"
        default_permissions = ()  # it goes by those on purchases

    def __str__(self) -> str:
        return self.get_kind_display()


class RazorpayTask(models.Model):
    """One thing that Razorpay is asked to do: how it last failed, and, for a list, how far it has been read."""

    class Name(models.TextChoices):
        MAKE_LINK = "make_link", "make a payment link"
        CHECK_LINK = "check_link", "check or cancel a payment link"
        LIST_REFUNDS = "list_refunds", "list refunds"
        LIST_DISPUTES = "list_disputes", "list disputes"

    name = models.CharField(primary_key=True, max_length=20, choices=Name)
    error = models.TextField(blank=True)
    failed_at = models.DateTimeField(null=True)
    due_at = models.DateTimeField(default=timezone.now)
    decided_until = models.DateTimeField(null=True, help_text="Nothing older in its list can still change.")
