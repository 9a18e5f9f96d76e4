"""What dispatchers share through the database. Times held as numbers are seconds since the epoch."""

from django.db import models


class Lease(models.Model):
    """A dispatcher's sign of life."""

    name = models.CharField(max_length=32, primary_key=True)
    until = models.FloatField()
    has_providers = models.BooleanField()
    serves_all = models.BooleanField(help_text="Not only one run, as the verify command does.")


class Flight(models.Model):
    """The claim on a GSTIN while a call for it is out. It has no foreign keys: it can outlive its run."""

    gstin = models.CharField(max_length=15)
    kind = models.CharField(max_length=12)
    dispatcher = models.CharField(max_length=32)
    provider = models.CharField(max_length=30)
    token = models.CharField(max_length=50, help_text="Shared by the numbers of one call.")
    run_id = models.BigIntegerField()
    lookup_id = models.BigIntegerField()
    hold_id = models.BigIntegerField(null=True, help_text="Empty once its run has closed.")

    class Meta:
        constraints = [models.UniqueConstraint(name="one_call_a_number", fields=["gstin", "kind"])]


class Provider(models.Model):
    """A provider's pace and health. See `engine.pace` and `engine.health`."""

    name = models.CharField(max_length=30, primary_key=True)
    announced_rate = models.PositiveIntegerField(default=0)
    sent = models.JSONField(default=list, help_text="[time, calls] for the last minute.")
    next_at = models.FloatField(default=0)
    limited_at = models.FloatField(default=0, help_text="Its last 429.")
    paused_until = models.FloatField(default=0)

    fault = models.CharField(max_length=100, blank=True)
    trouble_since = models.FloatField(default=0)
    failures = models.PositiveIntegerField(default=0, help_text="In a row.")
    rests = models.PositiveIntegerField(default=0, help_text="In a row. While there are any, it is only probed.")
    notice = models.TextField(blank=True, help_text="Waiting to be mailed to staff.")
    noticed_at = models.FloatField(default=0)

    balance = models.JSONField(default=dict, help_text="See `engine.books`.")


class ProviderDay(models.Model):
    provider = models.CharField(max_length=30)
    day = models.DateField()
    calls = models.PositiveIntegerField(default=0)
    found = models.PositiveIntegerField(default=0)
    not_found = models.PositiveIntegerField(default=0)
    unsupported = models.PositiveIntegerField(default=0)
    failed = models.PositiveIntegerField(default=0)
    limited = models.PositiveIntegerField("429s", default=0)
    maybe_billed = models.PositiveIntegerField("may have billed twice", default=0)
    milliseconds = models.BigIntegerField(default=0)
    billed = models.PositiveIntegerField(default=0)
    free = models.PositiveIntegerField("given free", default=0)
    billed_extra = models.PositiveIntegerField(default=0, help_text="Billed beyond one for each record.")
    fall = models.PositiveIntegerField(default=0)
    balances = models.PositiveIntegerField(default=0, help_text="Replies that reported a balance.")
    charged = models.PositiveIntegerField("charged to users", default=0)

    class Meta:
        verbose_name = "provider day"
        constraints = [models.UniqueConstraint(name="one_day_a_provider", fields=["day", "provider"])]

    def __str__(self) -> str:
        return f"{self.provider} on {self.day}"
