"""An account has one address, and no other is a way in."""

from datetime import timedelta

import pytest
from allauth.account.forms import default_token_generator
from allauth.account.models import EmailAddress, EmailConfirmationHMAC
from allauth.account.utils import user_pk_to_url_str
from django.contrib import admin
from django.core.management import call_command
from django.test import Client
from django.utils import timezone
from freezegun import freeze_time

from gstextract.accounts import outbox
from gstextract.accounts.adapter import Adapter
from gstextract.accounts.models import User
from tests.helpers import PASSWORD, member
from tests.mail import ask_for_change, ask_for_reset, can_sign_in, link_in, sign_in, sign_up
from tests.threads import together

OLD = "old@example.com"
NEW = "new@example.com"
TAKEN = "belongs to another account"
DEAD_LINK = "This link does not work"


@pytest.fixture(params=["local", "public"])
def site(request, transactional_db, smtp):
    if request.param == "public":
        request.getfixturevalue("public")
    return request.param


@pytest.fixture(params=["signed up", "made by a command"])
def holder(request, site, smtp):
    """Signed in at the old address. `grant --create` and `createsuperuser` make no EmailAddress."""
    client = Client()
    if request.param == "signed up":
        sign_up(OLD, client)
    else:
        User.objects.create_user(OLD, PASSWORD)
        sign_in(OLD, client)
    if site == "public":
        client.post(link_in(smtp.messages.pop()))
    return client


def change_link(client, smtp, email=NEW):
    ask_for_change(client, email)
    return link_in(smtp.sent_to(email)[-1])


def gets_reset_link(smtp, email):
    ask_for_reset(email)
    return "/reset/key/" in smtp.sent_to(email)[-1].body


def addresses():
    return sorted(User.objects.values_list("email", flat=True))


def records():
    users = User.objects.order_by("pk").values_list("email", "email_change_token")
    return list(users), list(EmailAddress.objects.order_by("pk").values())


def test_the_address_changes_once_confirmed_and_the_old_one_is_told(holder, smtp):
    link = change_link(holder, smtp)
    assert NEW in holder.get(link).text
    assert addresses() == [OLD]

    for _ in range(2):  # a double click
        assert f"Your address is now {NEW}" in holder.post(link, follow=True).text
    assert addresses() == [NEW]
    assert list(EmailAddress.objects.values_list("email", "verified", "primary")) == [(NEW, True, True)]
    [notice] = smtp.sent_to(OLD)
    assert f"from {OLD} to {NEW}" in notice.body
    assert can_sign_in(NEW) and gets_reset_link(smtp, NEW)
    assert not can_sign_in(OLD) and not gets_reset_link(smtp, OLD)


def test_whoever_owns_a_mistyped_address_gets_nothing(holder, smtp):
    link = change_link(holder, smtp)
    assert OLD not in smtp.sent_to(NEW)[0].body
    assert not gets_reset_link(smtp, NEW)
    assert not can_sign_in(NEW)
    assert "/login/" in Client().post(link)["Location"]
    assert DEAD_LINK in member("stranger@example.com").post(link).text
    assert addresses() == [OLD, "stranger@example.com"]
    assert can_sign_in(OLD) and gets_reset_link(smtp, OLD)


def test_an_address_that_someone_typed_is_still_its_owner_s_to_sign_up_with(holder, smtp):
    link = change_link(holder, smtp)
    sign_up(NEW)
    assert addresses() == [NEW, OLD]
    before = records()
    assert TAKEN in holder.post(link, follow=True).text
    assert records() == before
    assert smtp.sent_to(OLD) == []


def test_another_account_s_address_is_refused(holder, smtp):
    User.objects.create_user(NEW)
    before = records()
    assert TAKEN in ask_for_change(holder, NEW.upper()).text
    assert "your address already" in ask_for_change(holder, OLD).text
    assert records() == before
    assert smtp.messages == []


def test_of_two_who_confirm_one_address_at_once_one_gets_it(site, smtp):
    first = member("first@example.com")
    second = member("second@example.com")
    first_link = change_link(first, smtp)
    second_link = change_link(second, smtp)
    pages = together(lambda: first.post(first_link, follow=True), lambda: second.post(second_link, follow=True))
    assert sorted(TAKEN in page.text for page in pages) == [False, True]
    assert addresses() in ([NEW, "second@example.com"], ["first@example.com", NEW])
    assert EmailAddress.objects.get().user.email == NEW


def test_a_sign_up_that_loses_its_address_at_the_last_moment_is_told_as_usual(site, smtp, monkeypatch):
    def taken_meanwhile(adapter, request):
        User.objects.create_user(NEW)
        return User()

    monkeypatch.setattr(Adapter, "new_user", taken_meanwhile)
    page = sign_up(NEW)
    assert page.status_code == 200
    if site == "public":
        assert "already exists" in smtp.sent_to(NEW)[0].body
    else:
        assert "already registered" in page.text


@pytest.mark.parametrize("ending", ["cancelled", "replaced", "password changed", "expired"])
def test_a_link_ends(transactional_db, smtp, ending):
    client = member(OLD)
    link = change_link(client, smtp)
    now = timezone.now()
    if ending == "cancelled":
        client.post("/accounts/email/cancel/")
    elif ending == "replaced":
        ask_for_change(client, "other@example.com")
    elif ending == "password changed":
        fields = {"oldpassword": PASSWORD, "password1": PASSWORD * 2, "password2": PASSWORD * 2}
        client.post("/accounts/password/change/", fields)
    else:
        now += timedelta(days=3, minutes=1)
    with freeze_time(now):
        assert DEAD_LINK in client.post(link).text
        assert NEW not in client.get("/accounts/email/").text

        password = PASSWORD * 2 if ending == "password changed" else PASSWORD
        assert NEW in ask_for_change(client, NEW, password=password).text
        assert DEAD_LINK in client.post(link).text
        assert addresses() == [OLD]
        client.post(link_in(smtp.sent_to(NEW)[-1]))
    assert addresses() == [NEW]


def test_asking_twice_for_one_address_leaves_both_links_working(transactional_db, smtp):
    client = member(OLD)
    first = change_link(client, smtp)
    with freeze_time(timezone.now() + timedelta(minutes=1)):
        second = change_link(client, smtp)
        for link in (first, second):
            assert "Change my address" in client.get(link).text


def test_a_reset_link_dies_with_the_address_that_it_went_to(holder, smtp):
    ask_for_reset(OLD)
    reset_link = link_in(smtp.sent_to(OLD)[0])
    holder.post(change_link(holder, smtp))
    assert "no longer works" in Client().get(reset_link, follow=True).text


def test_a_browser_left_signed_in_needs_the_password(transactional_db, smtp):
    client = member(OLD)
    with freeze_time(timezone.now() + timedelta(minutes=6), tick=True):
        ask_for_change(client, NEW)
        assert "not right" in ask_for_change(client, NEW, password="a guess").text
        assert smtp.messages == []
        ask_for_change(client, NEW, password=PASSWORD)
    assert len(smtp.sent_to(NEW)) == 1


def test_the_old_address_is_told_even_if_mail_is_down_at_the_time(transactional_db, smtp):
    client = member(OLD)
    link = change_link(client, smtp)
    smtp.stop()
    assert f"Your address is now {NEW}" in client.post(link, follow=True).text
    smtp.start()
    outbox.send_due()
    assert len(smtp.sent_to(OLD)) == 1


@pytest.mark.parametrize("verified", [False, True])
def test_a_stray_row_is_no_way_in_and_staff_cannot_add_one(holder, smtp, verified):
    EmailAddress.objects.create(user=User.objects.get(), email=NEW, verified=verified)
    assert "not correct" in sign_in(NEW).text
    assert not gets_reset_link(smtp, NEW)
    assert not admin.site.is_registered(EmailAddress)


def test_upgrading_removes_extra_addresses_and_the_links_sent_to_them(site, smtp):
    user = User.objects.create_user(OLD, PASSWORD)
    other = User.objects.create_user("other@example.com", PASSWORD)
    rowless = User.objects.create_user("rowless@example.com", PASSWORD)
    # Making another account's address primary used to stop half way, like this.
    EmailAddress.objects.create(user=user, email=OLD, verified=True)
    EmailAddress.objects.create(user=user, email=other.email, primary=True)
    EmailAddress.objects.create(user=other, email=other.email, primary=True)
    EmailAddress.objects.create(user=other, email="confirmed@example.com", verified=True)
    mistyped = EmailAddress.objects.create(user=user, email=NEW)
    confirm_link = f"/accounts/confirm-email/{EmailConfirmationHMAC(mistyped).key}/"
    key = f"{user_pk_to_url_str(user)}-{default_token_generator.make_token(user)}"
    reset_link = f"/accounts/password/reset/key/{key}/"
    opened = Client()
    reset_form = opened.get(reset_link)["Location"]

    call_command("migrate", "accounts", "0001", verbosity=0)
    call_command("migrate", verbosity=0)

    assert sorted(EmailAddress.objects.values_list("user", "email", "verified", "primary")) == [
        (user.pk, OLD, True, True),
        (other.pk, other.email, False, True),
    ]
    assert addresses() == [OLD, other.email, rowless.email]
    assert "no longer works" in Client().get(reset_link).text
    assert "no longer works" in opened.get(reset_form).text
    assert Client().post(confirm_link).status_code == 404
    assert can_sign_in(OLD)
    sign_up(NEW)
    assert NEW in addresses()
