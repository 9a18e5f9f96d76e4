from typing import Any, ClassVar, cast

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models
from django.http import HttpRequest
from django.utils import timezone


class UserManager(BaseUserManager["User"]):
    def create_user(self, email: str, password: str | None = None, **fields: Any) -> "User":
        user = self.model(email=email.strip().lower(), **fields)
        user.set_password(password)
        user.save()
        return user

    def create_superuser(self, email: str, password: str | None = None) -> "User":
        return self.create_user(email, password, is_staff=True, is_superuser=True)


class User(AbstractBaseUser, PermissionsMixin):
    email = models.EmailField(unique=True)
    email_change_token = models.TextField(blank=True, editable=False)  # of the newest link; see `email_change`
    email_change_number = models.PositiveIntegerField(default=0, editable=False)
    is_staff = models.BooleanField("staff", default=False)
    is_active = models.BooleanField("active", default=True)
    welcome_due = models.BooleanField(default=False, editable=False)
    date_joined = models.DateTimeField(default=timezone.now)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"


class RunClaim(models.Model):
    """See `claims`."""

    user = models.ForeignKey(User, models.CASCADE, related_name="run_claims")
    visitor = models.CharField(max_length=64)
    password_fingerprint = models.CharField(max_length=64)


class QueuedMail(models.Model):
    """See `outbox`."""

    to = models.EmailField()
    subject = models.CharField(max_length=200)
    body = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)
    failures = models.PositiveIntegerField(default=0)


def signed_in(request: HttpRequest) -> User:
    """The user of a view that requires one."""
    return cast(User, request.user)
