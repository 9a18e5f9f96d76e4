from datetime import timedelta

import pytest
from django.core import mail
from django.test import Client
from django.utils import timezone
from freezegun import freeze_time

from billing import ledger
from billing.models import Account, Counter, Entry, Hold, Lot
from gstextract import housekeeping
from gstextract.accounts.models import User
from tests.helpers import PASSWORD, check, column, finish, paste, upload
from tests.mail import link_in, sign_up
from tests.numbers import numbers
from verify.engine import audit
from verify.models import Lookup, Row, Run, Watchlist


def test_welcome_credits_are_given_once_for_a_mailbox(db):
    sign_up("first.last@gmail.com").client.post("/accounts/delete/", {"password": PASSWORD})
    for email in ("first.last@gmail.com", "FirstLast+again@gmail.com"):
        sign_up(email)
    lot = Lot.objects.get()
    assert (lot.credits, User.objects.count()) == (25, 2) and "gmail" not in lot.key
    assert timedelta(29) < lot.expires_at - timezone.now() < timedelta(30)


def test_welcome_credits_have_a_daily_cap_for_an_address(db):
    for n in range(5):
        sign_up(f"{n}@example.com")
    sign_up("elsewhere@example.com", Client(REMOTE_ADDR="192.0.2.1"))
    assert (User.objects.count(), Lot.objects.count()) == (6, 4)


def test_on_a_public_site_they_wait_for_a_confirmed_address(db, public):
    client = sign_up("new@example.com").client
    assert not Lot.objects.exists() and client.get("/dashboard/").status_code == 302
    client.post(link_in(mail.outbox[-1]))
    assert "25 credits" in client.get("/dashboard/").text
    client.post("/accounts/email/", {"email": "second@example.com"})
    client.post(link_in(mail.outbox[-1]))
    assert (User.objects.get().email, Lot.objects.count()) == ("second@example.com", 1)


def test_a_visitor_s_run_follows_them_and_spends_nothing_until_resumed(registry, client):
    done, waiting = check(client, numbers(12)), paste(client, numbers(3, 50))
    sign_up("new@example.com", client)
    finish()
    assert column(client, waiting) == ["deferred"] * 3 and Lot.objects.get().remaining == 25
    client.post(f"/runs/{done.key}/resume/")
    assert column(client, finish(done), "Paid with") == ["daily quota"] * 10 + ["credits"] * 2
    client.post("/accounts/logout/")
    assert client.get(done.get_absolute_url()).status_code == 404


def test_resetting_and_changing_the_password(owner, client):
    client.post("/accounts/password/reset/", {"email": owner.user.email})
    new = {"password1": "another made-up phrase", "password2": "another made-up phrase"}
    client.post(client.get(link_in(mail.outbox[-1]))["Location"], new)
    client.post("/accounts/login/", {"login": owner.user.email.upper(), "password": new["password1"]})
    client.post(
        "/accounts/password/change/", {"oldpassword": new["password1"], "password1": PASSWORD, "password2": PASSWORD}
    )
    assert "100 credits" in client.get("/dashboard/").text and User.objects.get().check_password(PASSWORD)


@pytest.mark.parametrize("url", ["/accounts/login/", "/admin/login/"])
def test_guessing_passwords_is_throttled_and_the_admin_has_no_other_door(owner, client, url):
    User.objects.update(is_staff=True)
    for _ in range(6):
        client.post("/accounts/login/", {"login": owner.user.email, "password": "guess"})
    client.post(url, {"login": owner.user.email, "username": owner.user.email, "password": PASSWORD})
    assert client.get("/dashboard/").status_code == 302


def test_deleting_an_account_takes_its_lists_and_leaves_the_ledger(registry, owner):
    run = check(owner, numbers(3))
    owner.post(f"/runs/{run.key}/watch/", {"name": "Client"})
    assert owner.post("/accounts/delete/", {"password": "wrong"}).status_code == 400
    owner.post("/accounts/delete/", {"password": PASSWORD})
    assert not any(model.objects.exists() for model in (User, Run, Row, Lookup, Watchlist))
    assert (Account.objects.get().user, Entry.objects.count(), ledger.total(Entry.objects.all(), "amount")) == (
        None,
        5,
        0,
    )
    assert audit.mismatches() == {}


def test_visitors_runs_and_addresses_go_after_7_days(registry, client, owner):
    with freeze_time(timezone.now(), tick=True) as clock:
        check(client, numbers(2))
        adopted = check(other := Client(), numbers(2, 10))
        sign_up("new@example.com", other)
        upload(owner, numbers(1)[0])
        clock.tick(timedelta(6))
        housekeeping.purge()
        assert Run.objects.count() == 2
        clock.tick(timedelta(1.01))
        housekeeping.purge()
    assert list(Run.objects.values_list("pk", "address")) == [(adopted.pk, "")]
    assert not Counter.objects.exists() and not Hold.objects.exists() and audit.mismatches() == {}
