"""Who owns a run, and what they have left to pay with."""

import hashlib
from functools import cache
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest
from django.middleware.csrf import get_token
from django.shortcuts import get_object_or_404
from django.utils.crypto import get_random_string, salted_hmac
from django_ratelimit.decorators import ratelimit

from billing import ledger
from billing.payers import Credits, Payer, Quota
from verify.models import Run

VISITOR = "visitor"


def asker(group: str, request: HttpRequest) -> str:
    return f"user:{request.user.pk}" if request.user.is_authenticated else request.META["REMOTE_ADDR"]


def bursts(rate: str) -> Any:
    return ratelimit(key=asker, rate=rate, method="POST")


def visitor_token(request: HttpRequest) -> str:
    """Kept in the session, which outlasts signing in. A double click that starts a session gets one."""
    if VISITOR not in request.session:
        get_token(request)
        request.session[VISITOR] = salted_hmac(VISITOR, request.META["CSRF_COOKIE"], algorithm="sha256").hexdigest()
    return request.session[VISITOR]


def new_run(request: HttpRequest, content: bytes, **fields: Any) -> Run:
    """An unsaved run for whoever is asking. The same form, with the same content, names the same run."""
    if request.user.is_authenticated:
        run = Run(user_id=request.user.pk, **fields)
    else:
        run = Run(visitor=visitor_token(request), address=request.META["REMOTE_ADDR"], **fields)
    if form := request.POST.get("submission"):
        run.submission = hashlib.sha256(repr((form, run.user_id, run.visitor, fields)).encode() + content).hexdigest()
    return run


def own_runs(request: HttpRequest) -> QuerySet[Run]:
    if request.user.is_authenticated:
        return Run.objects.filter(user_id=request.user.pk)
    token = request.session.get(VISITOR)
    return Run.objects.filter(visitor=token, user=None) if token else Run.objects.none()


def own_run(request: HttpRequest, key: str) -> Run:
    return get_object_or_404(own_runs(request), key=key)


def payer_of(request: HttpRequest) -> Payer:
    if request.user.is_authenticated:
        return Credits(ledger.account_of(request.user).pk)
    return Quota(request.META["REMOTE_ADDR"])


def allowance(request: HttpRequest) -> dict[str, Any]:
    """A context processor. Templates call what is callable, so a page that shows neither pays for neither."""
    return {
        "left": cache(lambda: payer_of(request).available()),
        "submission": lambda: get_random_string(24),
        "welcome_credits": settings.WELCOME_CREDITS,
    }
