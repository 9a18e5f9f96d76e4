from django.conf import settings
from django.db import models
from django.urls import reverse

from verify.models.registry import Snapshot
from verify.models.runs import Run

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class Watchlist(models.Model):
    class Schedule(models.TextChoices):
        MANUAL = "manual", "Only by hand"
        WEEKLY = "weekly"
        MONTHLY = "monthly"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="watchlists")
    name = models.CharField(max_length=100)
    schedule = models.CharField(max_length=8, choices=Schedule, default=Schedule.MANUAL)
    weekday = models.PositiveSmallIntegerField(choices=list(enumerate(WEEKDAYS)), default=0)
    month_day = models.PositiveSmallIntegerField(default=25)
    credit_cap = models.PositiveIntegerField(null=True)
    with_filings = models.BooleanField(default=False)
    emails = models.BooleanField(default=True)
    next_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(name="one_list_a_name", fields=["user", "name"])]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("watchlist", args=[self.pk])

    def going(self) -> Run | None:
        """A second recheck beside this one would report the same changes again."""
        return self.runs.filter(state=Run.State.RUNNING).first()


class Watched(models.Model):
    """A supplier on a list, with the answers that the next recheck is compared with."""

    watchlist = models.ForeignKey(Watchlist, models.CASCADE, related_name="suppliers", db_index=False)
    gstin = models.CharField(max_length=15)
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, null=True, related_name="+", db_index=False)
    filings = models.ForeignKey(Snapshot, models.PROTECT, null=True, related_name="+", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(name="watched_once", fields=["watchlist", "gstin"])]
