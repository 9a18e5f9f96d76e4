"""Razorpay's API, over plain HTTP: its SDK sets no timeout."""

import hmac
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import requests
from django.conf import settings
from django.utils import timezone

SIGNED = ("payment_link_id", "payment_link_reference_id", "payment_link_status", "payment_id")
LINK_LIFETIME = timedelta(hours=24)  # left to itself, a link can be paid for six months
PAGE = 100  # the most that Razorpay lists at once


class Unavailable(Exception):
    """Razorpay did not do what was asked. The message carries its own explanation, if it gave one."""


class Refused(Unavailable):
    """Razorpay said no, so asking again will not help: a wrong key, say, or live mode turned off."""


class Listed(NamedTuple):
    """A refund or a dispute."""

    id: str
    payment_id: str
    amount: int
    status: str
    created_at: int


def is_set_up() -> bool:
    return bool(settings.RAZORPAY_KEY and settings.RAZORPAY_SECRET)


def call(method: str, path: str, **options: Any) -> dict[str, Any]:
    try:
        response = requests.request(
            method,
            f"{settings.RAZORPAY_URL}/v1/{path}",
            auth=(settings.RAZORPAY_KEY, settings.RAZORPAY_SECRET),
            timeout=(5, 15),
            allow_redirects=False,
            **options,
        )
    except requests.RequestException as error:
        raise Unavailable(type(error).__name__) from None
    try:
        reply = response.json()
    except ValueError:
        reply = None
    if response.status_code == 200 and isinstance(reply, dict):
        return reply
    raise failure(response.status_code, reply)


def failure(status: int, reply: Any) -> Unavailable:
    message = f"HTTP {status}"
    if description := error_text(reply):
        message += f": {description}"
    if 400 <= status < 500 and status not in (408, 429):
        return Refused(message)
    return Unavailable(message)


def error_text(reply: Any) -> str:
    """Razorpay's explanation, as one line that is safe to log and to store."""
    try:
        description = " ".join(reply["error"]["description"].split())
    except (KeyError, TypeError, AttributeError):
        return ""
    return "".join(filter(str.isprintable, description))[:300]


def call_for_link(method: str, path: str, **options: Any) -> dict[str, Any]:
    link = call(method, path, **options)
    if not isinstance(link.get("id"), str):
        raise Unavailable("a link with no id")
    return link


def create_link(amount: int, reference: str, description: str, email: str, callback_url: str) -> tuple[str, str]:
    """The link's id, and the address where the buyer pays."""
    terms = {
        "amount": amount,
        "currency": "INR",
        "reference_id": reference,
        "description": description,
        "customer": {"email": email},
        "callback_url": callback_url,
        "callback_method": "get",
        "expire_by": int((timezone.now() + LINK_LIFETIME).timestamp()),
    }
    link = call_for_link("POST", "payment_links", json=terms)
    if not str(link.get("short_url")).startswith(("https://", "http://")):
        raise Unavailable("a link with no address")
    return link["id"], link["short_url"]


def fetch_link(link_id: str) -> dict[str, Any]:
    return call_for_link("GET", f"payment_links/{link_id}")


def cancel_link(link_id: str) -> dict[str, Any]:
    """Returns the cancelled link. Razorpay refuses if it is paid, expired or cancelled already."""
    return call_for_link("POST", f"payment_links/{link_id}/cancel")


def list_page(path: str, query: dict[str, int]) -> list[Listed]:
    reply = call("GET", path, params=query)
    try:
        return [
            Listed(item["id"], item["payment_id"], int(item["amount"]), item["status"], int(item["created_at"]))
            for item in reply["items"]
        ]
    except (KeyError, TypeError, ValueError):
        raise Unavailable("an unreadable list") from None


def list_all(path: str, since: datetime, until: datetime) -> Iterator[Listed]:
    """The "refunds" or "disputes" that were created between two times."""
    query = {"from": int(since.timestamp()), "to": int(until.timestamp()), "count": PAGE, "skip": 0}
    previous = None
    while page := list_page(path, query):
        if page == previous:  # or this would never end
            raise Unavailable("the same page of a list twice")
        yield from page
        if len(page) < PAGE:
            return
        previous = page
        query["skip"] += PAGE


def is_signed(secret: str, message: bytes, signature: str) -> bool:
    expected = hmac.new(secret.encode(), message, "sha256").hexdigest()
    return bool(secret) and hmac.compare_digest(expected.encode(), signature.encode())


def callback_is_signed(query: Mapping[str, Any]) -> bool:
    message = "|".join(query.get(f"razorpay_{name}", "") for name in SIGNED)
    return is_signed(settings.RAZORPAY_SECRET, message.encode(), query.get("razorpay_signature", ""))


def webhook_is_signed(body: bytes, signature: str) -> bool:
    return is_signed(settings.RAZORPAY_WEBHOOK_SECRET, body, signature)
