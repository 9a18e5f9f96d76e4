"""A visitor's runs, between signing up and signing in.

The address may be mistyped, so the runs stay in the visitor's browser and the account only gets a claim to them.
Signing in with the password that the visitor typed collects them, in any browser. Someone who has only the mailbox
must reset the password to sign in, and that voids the claim.
"""

from gstextract.accounts.models import RunClaim, User
from verify.engine import runs
from verify.models import Run


def add(user: User, visitor: str) -> None:
    RunClaim.objects.create(user=user, visitor=visitor, password_fingerprint=user.get_session_auth_hash())


def collect(user: User) -> None:
    for claim in user.run_claims.filter(password_fingerprint=user.get_session_auth_hash()):
        runs.adopt(claim.visitor, user)
    user.run_claims.all().delete()


def purge() -> None:
    """Deletes the claims whose runs are gone, or have joined an account."""
    RunClaim.objects.exclude(visitor__in=Run.objects.filter(user=None).values("visitor")).delete()
