"""A list that was typed into the form but not checked is there again after signing up or in."""

from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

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
def test_a_list_is_kept_through_signing_up_and_then_forgotten(transactional_db, client, text):
    assert leave(client, text)["Location"] == "/accounts/signup/"
    assert sign_up(client)["Location"] == "/"
    assert in_the_form(client) == text
    assert (in_the_form(client), Session.objects.count(), Run.objects.count()) == ("", 1, 0)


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
