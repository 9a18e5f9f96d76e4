"""Razorpay Payment Links, over plain HTTP: its SDK sets no timeout."""

import hmac
from collections.abc import Mapping
from typing import Any

import requests
from django.conf import settings

SIGNED = ("payment_link_id", "payment_link_reference_id", "payment_link_status", "payment_id")


class Unavailable(Exception):
    pass


def is_set_up() -> bool:
    return bool(settings.RAZORPAY_KEY and settings.RAZORPAY_SECRET)


def call(path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
    try:
        response = requests.request(
            "POST" if body else "GET",
            f"{settings.RAZORPAY_URL}/v1/payment_links{path}",
            json=body,
            auth=(settings.RAZORPAY_KEY, settings.RAZORPAY_SECRET),
            timeout=(5, 15),
            allow_redirects=False,
        )
        link = response.json() if response.status_code == 200 else None
    except requests.RequestException as error:
        raise Unavailable(type(error).__name__) from None
    if not (isinstance(link, dict) and isinstance(link.get("id"), str)):
        raise Unavailable(f"HTTP {response.status_code}")
    return link


def create_link(amount: int, reference: str, description: str, email: str, callback_url: str) -> tuple[str, str]:
    """The link's id, and the address where the buyer pays."""
    terms = {"amount": amount, "currency": "INR", "reference_id": reference, "description": description}
    link = call("", terms | {"customer": {"email": email}, "callback_url": callback_url, "callback_method": "get"})
    if not str(link.get("short_url")).startswith(("https://", "http://")):
        raise Unavailable("a link with no address")
    return link["id"], link["short_url"]


def fetch_link(link_id: str) -> dict[str, Any]:
    return call(f"/{link_id}")


def is_signed(secret: str, message: bytes, signature: str) -> bool:
    expected = hmac.new(secret.encode(), message, "sha256").hexdigest()
    return bool(secret) and hmac.compare_digest(expected.encode(), signature.encode())


def callback_is_signed(query: Mapping[str, Any]) -> bool:
    message = "|".join(query.get(f"razorpay_{name}", "") for name in SIGNED)
    return is_signed(settings.RAZORPAY_SECRET, message.encode(), query.get("razorpay_signature", ""))


def webhook_is_signed(body: bytes, signature: str) -> bool:
    return is_signed(settings.RAZORPAY_WEBHOOK_SECRET, body, signature)
