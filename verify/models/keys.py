import base64
import hashlib
import secrets

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac


def digest_of(secret: str) -> str:
    """A key is 256 bits that cannot be guessed, so a fast hash is enough."""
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
    def issue(cls, user_id: int, name: str, seed: str = "") -> str:
        """Returns the key, which is not stored. Nor is the random `seed`, with which it can be worked out again."""
        key = cls(user_id=user_id, name=name)
        secret = key.secret_from(seed or secrets.token_urlsafe(32))
        key.prefix = secret[:10]
        key.digest = digest_of(secret)
        key.save()
        return secret

    def secret_from(self, seed: str) -> str:
        # The time is part of it, so that using a seed again never brings back a revoked key.
        source = f"{self.user_id}:{self.created_at.timestamp()}:{seed}"
        bits = salted_hmac("api-key", source, algorithm="sha256").digest()
        return "gstx_" + base64.urlsafe_b64encode(bits).decode().rstrip("=")
