"""What the statement and the chart need to hear about runs."""

from typing import Any

from django.db.models import F
from django.db.models.signals import post_save, pre_delete
from django.dispatch import receiver
from django.utils import timezone

from billing import lines
from billing.models import FreeDay
from verify.models import Run


@receiver(post_save, sender=Run)
def run_saved(instance: Run, created: bool, **kwargs: Any) -> None:
    if instance.account_id and instance.state == Run.State.DONE and not created:
        lines.close_for(instance.account_id, instance.key)


@receiver(pre_delete, sender=Run)
def run_deleted(instance: Run, **kwargs: Any) -> None:
    """The run's charges stay in the ledger. Its free lookups are counted nowhere else."""
    if not instance.account_id or instance.state == Run.State.DRAFT:
        return
    lines.close_for(instance.account_id, instance.key)
    if free := instance.free + instance.quota_used:
        day, _ = FreeDay.objects.get_or_create(
            account_id=instance.account_id, day=timezone.localdate(instance.created_at)
        )
        FreeDay.objects.filter(pk=day.pk).update(lookups=F("lookups") + free)
