import hashlib
import secrets

from django.conf import settings
from django.db import models
from django.utils import timezone


def digest_of(secret: str) -> str:
    """A key is 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


class ApiKey(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_keys")
    name = models.CharField(max_length=60)
    prefix = models.CharField(max_length=10)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True)
    window_start = models.FloatField(default=0)
    window_used = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def issue(cls, user_id: int, name: str) -> str:
        """The only time that the key itself exists here."""
        secret = f"gstx_{secrets.token_urlsafe(32)}"
        cls.objects.create(user_id=user_id, name=name, prefix=secret[:10], digest=digest_of(secret))
        return secret
