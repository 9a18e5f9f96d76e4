from django.db import Error
from django.http import HttpRequest, HttpResponse

from gstextract.address import Handler
from verify.engine import leases


def problem() -> str:
    try:
        return "" if leases.live().filter(serves_all=True).exists() else "no dispatcher is alive"
    except Error:
        return "the database cannot be reached"


def health_first(get_response: Handler) -> Handler:
    """Answers /healthz ahead of the host check and the HTTPS redirect, which a load balancer would fail."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path != "/healthz":
            return get_response(request)
        wrong = problem()
        return HttpResponse(wrong or "ok", "text/plain", 503 if wrong else 200, headers={"Cache-Control": "no-store"})

    return middleware
