"""Where this site departs from allauth's defaults."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core import context as current
from allauth.core import ratelimit
from django.http import HttpRequest

from gstextract.accounts.models import User
from gstextract.errors import MailNotSent, TooMuchMail


class Adapter(DefaultAccountAdapter):
    def authenticate(self, request: HttpRequest, **credentials: Any) -> User | None:
        """allauth accepts any address that it has a row for. Only the account's own signs in."""
        user = super().authenticate(request, **credentials)
        if user and user.email != credentials.get("email", "").lower():
            return None
        return user

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """Every mail that a page promises comes through here. It is sent, or the page says why not."""
        request = current.request
        # Each page has its own allowance, so that flooding one cannot keep an address from using another.
        limit = {"action": "send_mail", "key": f"{request.resolver_match.url_name}:{email}"}
        if not ratelimit.consume(request, dry_run=True, **limit):
            raise TooMuchMail
        try:
            super().send_mail(template_prefix, email, context)
        except Exception as error:
            raise MailNotSent(error) from error
        ratelimit.consume(request, **limit)  # only what was sent counts
