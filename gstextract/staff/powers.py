"""Who may change whom. Ask inside `money()`, so that two superusers cannot each remove the other."""

from django.contrib.auth.models import Permission
from django.db.models import Q

from gstextract.accounts.models import User


def permissions_of(user: User) -> set[int]:
    """Read from the database, since Django reports none for a deactivated user."""
    return set(Permission.objects.filter(Q(user=user) | Q(group__user=user)).values_list("pk", flat=True))


def may_edit(editor: User, user: User) -> bool:
    if editor.is_superuser:
        return True
    return not user.is_superuser and permissions_of(user) <= permissions_of(editor)


def is_last_superuser(user: User) -> bool:
    """Counts only those who can open the admin."""
    superusers = User.objects.filter(is_superuser=True, is_staff=True, is_active=True)
    return list(superusers.values_list("pk", flat=True)[:2]) == [user.pk]
