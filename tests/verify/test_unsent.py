"""A list that was typed into the form but not checked is there again after signing up or in."""

from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from gstextract.accounts import erasure
from gstextract.accounts.models import User
from tests.helpers import PASSWORD, member, paste, upload
from tests.numbers import numbers
from verify.models import Run
from verify.views import unsent

SHORT = "\n".join(numbers(3))
LONGEST = "\n".join(f"Zephyr Looms\t{number}" for number in numbers(50_000))


def leave(client, text, page="signup"):
    return client.post("/", {"gstins": text, "account": page})


def sign_up(client):
    return client.post("/accounts/signup/", {"email": "new@example.com", "password1": PASSWORD, "password2": PASSWORD})


def in_the_form(client):
    return client.get("/").context["text"]


@pytest.mark.parametrize("text", [SHORT, LONGEST], ids=["short", "longest"])
def test_a_list_is_kept_through_signing_up_until_it_is_checked(transactional_db, client, text):
    assert leave(client, text)["Location"] == "/accounts/signup/"
    assert sign_up(client)["Location"] == "/"
    assert in_the_form(client) == text
    assert (in_the_form(client), Run.objects.count()) == (text, 0)
    paste(client, ["NA"])
    assert (in_the_form(client), Session.objects.count()) == ("", 1)


def kept_records():
    return [record for record in Session.objects.all() if "text" in record.get_decoded()]


def left_before_signing_up(client):
    leave(client, SHORT)
    sign_up(client)


def left_before_signing_in(client):
    member("new@example.com")
    leave(client, SHORT, "login")
    client.post("/accounts/login/", {"login": "new@example.com", "password": PASSWORD})


def left_beside_a_file(client):
    upload(member("new@example.com"), SHORT, gstins=SHORT)


@pytest.mark.parametrize("left", [left_before_signing_up, left_before_signing_in, left_beside_a_file])
def test_a_kept_list_is_deleted_with_its_account(transactional_db, client, left):
    left(client)
    assert len(kept_records()) == 1
    erasure.erase(User.objects.get(email="new@example.com"))
    assert kept_records() == []


def test_a_kept_list_s_record_signs_nobody_in(transactional_db, client, settings):
    left_before_signing_up(client)
    [record] = kept_records()
    client.cookies[settings.SESSION_COOKIE_NAME] = record.pk
    assert not client.get("/").context["user"].is_authenticated


def test_signing_up_does_not_put_off_a_list_s_expiry(transactional_db, client):
    leave(client, SHORT)
    [before] = kept_records()
    sign_up(client)
    assert [record.expire_date for record in kept_records()] == [before.expire_date]
    Session.objects.filter(pk=before.pk).update(expire_date=timezone.now())
    assert in_the_form(client) == ""


def test_a_list_is_kept_through_a_change_of_mind_and_signing_in(db, client):
    member("old@example.com")
    leave(client, SHORT)
    assert in_the_form(client) == SHORT
    assert leave(client, SHORT, "login")["Location"] == "/accounts/login/"
    client.post("/accounts/login/", {"login": "old@example.com", "password": PASSWORD})
    assert in_the_form(client) == SHORT


def test_a_list_that_was_refused_for_its_length_is_kept(transactional_db, client):
    assert "up to 50 numbers" in client.post("/", {"gstins": LONGEST}).text
    sign_up(client)
    assert in_the_form(client) == LONGEST


def test_text_beside_a_file_is_kept_whole(transactional_db):
    user = member()
    upload(user, SHORT, gstins=LONGEST)
    assert in_the_form(user) == LONGEST


@pytest.mark.parametrize("then", [lambda client: paste(client, ["NA"]), lambda client: leave(client, "")])
def test_a_list_that_was_checked_or_cleared_does_not_come_back(db, client, then):
    leave(client, SHORT)
    then(client)
    assert in_the_form(client) == ""


def test_a_visitor_cannot_fill_the_database(db, client, monkeypatch):
    monkeypatch.setattr(unsent, "DAILY_CHARACTERS", 2 * len(SHORT))
    for _ in range(2):
        assert leave(client, SHORT).status_code == 302
    assert Session.objects.filter(expire_date__lt=timezone.now() + timedelta(4)).count() == 1
    page = leave(client, SHORT)
    assert page.status_code == 400 and "Copy it" in page.text and SHORT in page.text
    assert leave(client, "").status_code == 302
