"""Set-ups that would be unsafe in public. `serve` and `work` refuse them, and `check --deploy` lists them."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.checks import Error, register


def unsafe() -> Iterator[str]:
    if not settings.SITE_URL:
        return
    address = urlsplit(settings.SITE_URL)
    if address.scheme != "https" or not address.hostname or address.path or address.query:
        yield "GSTEXTRACT_SITE_URL must be https:// and a host name, with no path."
    if not settings.EMAIL_BACKEND.endswith((".smtp.EmailBackend", ".filebased.EmailBackend")):
        yield "GSTEXTRACT_SITE_URL needs EMAIL_URL, so that addresses can be confirmed and passwords reset."
    if settings.TRUSTED_PROXIES is None or settings.TRUSTED_PROXIES < 0:
        yield "GSTEXTRACT_SITE_URL needs GSTEXTRACT_TRUSTED_PROXIES: the number of proxies in front of the server."
    if settings.DEBUG:
        yield "GSTEXTRACT_DEBUG must be off on a public site."
    if len(settings.SECRET_KEY) < 50:
        yield "GSTEXTRACT_SECRET_KEY must have 50 characters or more."
    if settings.RAZORPAY_KEY and not (settings.RAZORPAY_SECRET and settings.RAZORPAY_WEBHOOK_SECRET):
        yield "RAZORPAY_KEY needs RAZORPAY_SECRET and RAZORPAY_WEBHOOK_SECRET; without the webhook, refunds go unseen."


@register(deploy=True)
def public_set_up(**kwargs: Any) -> list[Error]:
    return [Error(message, id="gstextract.E001") for message in unsafe()]
