"""Error replies, each in the form that the asker can use: a page, an HTMX fragment or JSON."""

import logging
from smtplib import SMTPRecipientsRefused

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRedirect

from gstextract.address import Handler
from verify.intake.items import too_large
from verify.views.params import number

log = logging.getLogger(__name__)


class MailNotSent(Exception):
    """A page could not send the mail that it was asked for. Its cause is the error that stopped it."""


class TooMuchMail(MailNotSent):
    """The address has had its share for now."""


def error(request: HttpRequest, status: int, title: str, advice: str) -> HttpResponse:
    """Uses no session and no database, since they may be what is broken."""
    if request.path.startswith("/api/"):
        return JsonResponse({"status": "error", "error": title.lower(), "data": None}, status=status)
    context = {"title": title, "advice": advice, "status": status}
    if request.headers.get("HX-Request"):
        headers = {"HX-Retarget": "#alerts", "HX-Reswap": "innerHTML"}
        return HttpResponse(render_to_string("_error.html", context), status=status, headers=headers)
    return HttpResponse(render_to_string("error.html", context), status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = "Check the address, or go back and try again. Nothing was charged."
    return error(request, 400, "That request could not be understood", advice)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error(request, 403, "You do not have access to this", "Sign in with an account that does.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = "Go back, copy what you typed, reload the page and send it again. The site needs cookies."
    return error(request, 403, "This form has expired", advice)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = (
        "It may have been deleted. A run opens only for whoever started it, so you may need to sign in. "
        "Runs made without an account are kept for 7 days."
    )
    return error(request, 404, "There is nothing here", advice)


def too_many_requests(request: HttpRequest, exception: Exception) -> HttpResponse:
    response = error(request, 429, "Too many requests", "Wait a minute, then go back and try again.")
    response["Retry-After"] = "60"
    return response


def server_error(request: HttpRequest) -> HttpResponse:
    advice = "Try again in a moment. Runs carry on by themselves, and you pay only for records delivered."
    return error(request, 500, "Something went wrong on our side", advice)


class ExplainUnsentMail(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, MailNotSent):
            return None
        if isinstance(exception, TooMuchMail):
            advice = "That address has just had several from us. Use the newest, or try again in 15 minutes."
            return error(request, 429, "No more email was sent", advice)
        log.error("A page could not send its mail: %r", exception.__cause__)
        if isinstance(exception.__cause__, SMTPRecipientsRefused):
            advice = "The mail server refused that address, so nothing was changed. Check its spelling, and try again."
            return error(request, 400, "The email could not be sent", advice)
        advice = "Our mail is not working just now, so nothing was changed. Go back and try again in a few minutes."
        return error(request, 503, "The email could not be sent", advice)


def refuse_large_bodies(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        if number(request.META.get("CONTENT_LENGTH")) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            return error(request, 413, "That is too large", str(too_large()))
        return get_response(request)

    return middleware


def redirect_whole_page(get_response: Handler) -> Handler:
    """Otherwise, when a session ends, HTMX would swap the sign-in page into a table cell."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if response.status_code == 302 and request.headers.get("HX-Request"):
            return HttpResponseClientRedirect(response["Location"])
        return response

    return middleware
