"""See docs/api.md. Every reply, errors included, is JSON."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from verify.api import results
from verify.api.batch import Outcome, run_batch
from verify.api.items import read_request
from verify.findings import WHY
from verify.models import ApiKey
from verify.models.keys import digest_of
from verify.registry import samples
from verify.registry.batch import MAX_ITEMS, NOT_FOUND
from verify.text import whole_number

MAX_BYTES = 2**20
FLAGS = {"true": True, "1": True, "false": False, "0": False}


class Refusal(Exception):
    """The status and the message with which a request is refused whole."""


def refuse(status: int, message: str) -> JsonResponse:
    return JsonResponse(results.error(message), status=status)


def endpoint(method: str) -> Callable[[Callable[..., JsonResponse]], Callable[..., Any]]:
    def decorate(view: Callable[..., JsonResponse]) -> Callable[..., Any]:
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: str) -> JsonResponse:
            if request.method != method:
                return JsonResponse(results.error(f"use {method}"), status=405, headers={"Allow": method})
            digest = digest_of(request.headers.get("x-api-key", "").strip())
            key = ApiKey.objects.select_related("user").filter(digest=digest, user__is_active=True).first()
            if key is None:
                return refuse(401, "the x-api-key header is missing, wrong or revoked")
            try:
                return view(request, key, **arguments)
            except Refusal as refusal:
                return refuse(*refusal.args)

        return csrf_exempt(never_cache(guarded))

    return decorate


def look_up(key: ApiKey, sent: list[Any]) -> Outcome:
    requests = [read_request(one) for one in sent]
    gstins = {request.item.gstin for request in requests if request.item.gstin}
    if not settings.PROVIDERS and not gstins.issubset(samples.NUMBERS):
        raise Refusal(503, WHY["no_provider"])
    return run_batch(key, requests)


def respond(body: dict[str, Any], outcome: Outcome, status: int = 200) -> JsonResponse:
    headers = {
        "x-api-remaining-credits": outcome.balance,
        "x-rate-limit-limit": settings.API_RATE,
        "x-rate-limit-remaining": outcome.slots_left,
    }
    if waits := [result["retryAfter"] for result in outcome.results if "retryAfter" in result]:
        headers["retry-after"] = max(waits)
    return JsonResponse(body, status=status, headers=headers)


@endpoint("POST")
def batch(request: HttpRequest, key: ApiKey) -> JsonResponse:
    content = request.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise Refusal(413, "the body may be up to 1 MB")
    try:
        body = json.loads(content)
    except (ValueError, RecursionError):
        raise Refusal(400, "the body is not valid JSON") from None
    requests = body.get("requests") if isinstance(body, dict) else None
    if not isinstance(requests, list):
        raise Refusal(400, 'the body needs a "requests" array')
    if len(requests) > MAX_ITEMS:
        raise Refusal(400, f"a batch may have up to {MAX_ITEMS} items")
    outcome = look_up(key, requests)
    limited = sum(result.get("code") == 429 for result in outcome.results)
    counts = {"count": len(requests), "billed": outcome.billed, "rateLimited": limited}
    return respond({"status": "ok", **counts, "results": outcome.results}, outcome)


@endpoint("GET")
def single(request: HttpRequest, key: ApiKey, gstin: str) -> JsonResponse:
    sent: dict[str, Any] = request.GET.dict() | {"gstin": gstin}
    # What is neither of these goes on as text, to be refused as in a batch.
    if (days := whole_number(sent.get("max_age_days"))) is not None:
        sent["max_age_days"] = days
    if sent.get("filings") in FLAGS:
        sent["filings"] = FLAGS[sent["filings"]]
    outcome = look_up(key, [sent])
    result = outcome.results[0]
    final = {None: 200, NOT_FOUND: 404, results.UNSUPPORTED: 422}.get(result["error"], 400)
    return respond(result | {"billed": outcome.billed}, outcome, result.get("code", final))
