"""What a user does on the sign-in pages, and with the mail that they send."""

import re

from django.test import Client

from tests.helpers import PASSWORD


def link_in(message):
    return re.search(r"https?://[^/\s]+(/accounts/\S+)", message.body)[1]


def sign_up(email, client=None):
    fields = {"email": email, "password1": PASSWORD, "password2": PASSWORD}
    return (client or Client()).post("/accounts/signup/", fields, follow=True)


def sign_in(email, client=None):
    return (client or Client()).post("/accounts/login/", {"login": email, "password": PASSWORD}, follow=True)


def can_sign_in(email):
    return "Sign out" in sign_in(email).text


def ask_for_reset(email):
    return Client().post("/accounts/password/reset/", {"email": email}, follow=True)


def ask_for_change(client, email, **fields):
    return client.post("/accounts/email/", {"email": email, **fields}, follow=True)
