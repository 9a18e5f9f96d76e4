"""On a public site, a visitor's runs go to whoever knows the password that they chose, never to a mailbox."""

from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone
from freezegun import freeze_time

from gstextract import housekeeping
from tests.helpers import paste
from tests.mail import ask_for_reset, link_in, sign_in, sign_up
from tests.staff import tables_that_hold

EMAIL = "new@example.com"
TYPO = "typo@example.com"
OTHER_PASSWORD = "another made-up phrase"


@pytest.fixture
def run(registry, smtp, public, client):
    return paste(client, ["NA"])


def opens(browser, run):
    return browser.get(run.get_absolute_url()).status_code == 200


def confirm(browser, smtp):
    browser.post(link_in(smtp.messages.pop()))


def reset_and_sign_in(browser, email, smtp):
    ask_for_reset(email)
    form = browser.get(link_in(smtp.messages.pop()))["Location"]
    browser.post(form, {"password1": OTHER_PASSWORD, "password2": OTHER_PASSWORD})
    page = browser.post("/accounts/login/", {"login": email, "password": OTHER_PASSWORD}, follow=True)
    assert "Sign out" in page.text


def test_the_owner_of_a_mistyped_address_never_gets_them(run, client, smtp):
    sign_up(TYPO, client)
    stranger = Client()
    confirm(stranger, smtp)
    assert not opens(stranger, run)
    reset_and_sign_in(stranger, TYPO, smtp)
    assert not opens(stranger, run)
    assert opens(client, run)


def test_after_a_mistyped_address_they_follow_to_the_right_one(run, client, smtp):
    sign_up(TYPO, client)
    assert opens(client, run)
    sign_up(EMAIL, client)
    confirm(client, smtp)
    run.refresh_from_db()
    assert run.user.email == EMAIL


def test_they_follow_a_sign_in_from_another_browser(run, client, smtp):
    sign_up(EMAIL, client)
    laptop = Client()
    second_run = paste(laptop, ["NA"])
    sign_in(EMAIL, laptop)  # too soon, so it only sends another link

    phone = Client()
    confirm(phone, smtp)
    sign_in(EMAIL, phone)
    assert opens(phone, run)
    assert opens(phone, second_run)
    later_run = paste(client, ["NA"])
    sign_in(EMAIL)
    assert not opens(phone, later_run)


def test_after_a_reset_they_follow_from_the_browser_that_made_them(run, client, smtp):
    sign_up(EMAIL, client)
    confirm(Client(), smtp)
    reset_and_sign_in(client, EMAIL, smtp)
    run.refresh_from_db()
    assert run.user.email == EMAIL


def test_a_claim_lasts_as_long_as_its_runs(run, client):
    sign_up(EMAIL, client)
    housekeeping.purge()
    assert "accounts_runclaim" in tables_that_hold(run.visitor)
    with freeze_time(timezone.now() + timedelta(days=8)):
        housekeeping.purge()
    assert "accounts_runclaim" not in tables_that_hold(run.visitor)
