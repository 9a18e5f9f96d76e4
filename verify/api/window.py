"""A key's minute window. Each item that runs uses one slot."""

import math
import time
from dataclasses import dataclass

from django.conf import settings
from django.db.models import F
from django.utils import timezone

from billing.gate import money
from verify.models import ApiKey


@dataclass
class Slots:
    key_id: int
    start: float
    taken: int
    remaining: int

    @property
    def retry_after(self) -> int:
        return max(1, math.ceil(self.start + settings.RATE_WINDOW - time.time()))

    def give_back(self, count: int) -> None:
        same_window = ApiKey.objects.filter(pk=self.key_id, window_start=self.start, window_used__gte=count)
        if count and same_window.update(window_used=F("window_used") - count):
            self.remaining += count


def take(key: ApiKey, wanted: int) -> Slots:
    this = ApiKey.objects.filter(pk=key.pk)
    with money():
        now = time.time()
        this.filter(window_start__lte=now - settings.RATE_WINDOW).update(window_start=now, window_used=0)
        start, used = this.values_list("window_start", "window_used").first() or (now, settings.API_RATE)
        count = max(0, min(wanted, settings.API_RATE - used))
        this.update(window_used=F("window_used") + count, used_at=timezone.now())
    return Slots(key.pk, start, count, max(0, settings.API_RATE - used - count))
