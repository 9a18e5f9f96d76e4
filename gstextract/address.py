"""Who is asking. Quotas, burst limits and sign-in throttling all read the address set here."""

from collections.abc import Callable
from ipaddress import IPv6Address, IPv6Network, ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]


def client_address(request: HttpRequest) -> str:
    """Each trusted proxy appends the address it saw; anything further left is the client's own claim."""
    hops = settings.TRUSTED_PROXIES or 0
    forwarded = request.headers.get("x-forwarded-for", "").split(",")
    seen_by_proxy = bucket(forwarded[-hops]) if 0 < hops <= len(forwarded) else None
    return seen_by_proxy or bucket(request.META.get("REMOTE_ADDR", "")) or "0.0.0.0"


def bucket(text: str) -> str | None:
    text = text.strip()
    if text.startswith("[") or text.count(":") == 1:  # some proxies add the port
        text = text[1:].partition("]")[0] if text.startswith("[") else text.partition(":")[0]
    try:
        address = ip_address(text)
    except ValueError:
        return None
    if isinstance(address, IPv6Address):
        # One subscriber gets a whole /64.
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False).network_address)
    return str(address)


def set_client_address(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        request.META["REMOTE_ADDR"] = client_address(request)
        return get_response(request)

    return middleware
