from django.db import models
from django.utils import timezone

from verify import filing, gstin
from verify.registry.answers import FILINGS, REGISTRATION

KINDS = {REGISTRATION: "Registration", FILINGS: "Filing history"}


class Snapshot(models.Model):
    """One answer of the registry. It is never overwritten, and the newest is the cache."""

    gstin = models.CharField("GSTIN", max_length=15)
    kind = models.CharField(max_length=12, choices=KINDS)
    found = models.BooleanField()
    source = models.CharField(max_length=30)
    checked_at = models.DateTimeField(help_text="When it was true.")
    expires_at = models.DateTimeField(help_text="When it stops serving as the cache.")
    legal_name = models.TextField()
    trade_name = models.TextField()
    status = models.TextField()
    taxpayer_type = models.TextField()
    address = models.TextField()
    registered_on = models.DateField(null=True)
    cancelled_on = models.DateField(null=True)
    details = models.JSONField(default=dict)
    raw = models.TextField()

    class Meta:
        indexes = [models.Index(name="snapshots_of_a_number", fields=["gstin", "kind", "checked_at"])]

    def __str__(self) -> str:
        return f"{self.gstin} on {timezone.localdate(self.checked_at)}"


class Extension(models.Model):
    """A due date that the government has put off."""

    form = models.CharField(max_length=6, choices=filing.FORMS)
    period = models.DateField(help_text="Any day in the month it is for; for a quarter, in its last month.")
    state = models.PositiveSmallIntegerField(choices={0: "All states", **gstin.STATES}, default=0)
    due_on = models.DateField("new due date")
    notification = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        verbose_name = "due-date extension"

    def __str__(self) -> str:
        return f"{self.get_form_display()} for {self.period:%b %Y}"
