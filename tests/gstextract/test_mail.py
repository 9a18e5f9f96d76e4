"""Mail, through a real SMTP server that can be down."""

from datetime import timedelta

import pytest
from django.core.mail import EmailMessage
from django.utils import timezone
from freezegun import freeze_time

from gstextract import housekeeping
from gstextract.accounts import outbox
from gstextract.accounts.models import QueuedMail, User
from tests.helpers import PASSWORD, member, paste
from tests.mail import ask_for_change, ask_for_reset, link_in, sign_in, sign_up
from verify.models import Provider

NOT_SENT = "The email could not be sent"


@pytest.fixture
def pages(transactional_db, smtp, public):
    """Each page that sends mail, as a function that sends its form."""
    owner = member()
    User.objects.create_user("unconfirmed@example.com", PASSWORD)
    return {
        "sign-up": lambda: sign_up("new@example.com"),
        "sign-up again": lambda: sign_up("owner@example.com"),
        "sign-in": lambda: sign_in("unconfirmed@example.com"),
        "reset": lambda: ask_for_reset("owner@example.com"),
        "reset for nobody": lambda: ask_for_reset("nobody@example.com"),
        "change": lambda: ask_for_change(owner, "new@example.com"),
    }


@pytest.mark.parametrize(
    "page, link",
    [
        ("sign-up", "/confirm-email/"),
        ("sign-up again", "/password/reset/"),
        ("sign-in", "/confirm-email/"),
        ("reset", "/password/reset/key/"),
        ("reset for nobody", "/signup/"),
        ("change", "/email/confirm/"),
    ],
)
def test_with_mail_down_a_page_says_so_every_time_and_then_sends(pages, smtp, page, link):
    users = list(User.objects.order_by("pk").values())
    smtp.stop()
    for _ in range(3):
        response = pages[page]()
        assert response.status_code == 503
        assert NOT_SENT in response.text
    assert list(User.objects.order_by("pk").values()) == users

    smtp.start()
    assert pages[page]().status_code == 200
    [message] = smtp.messages
    assert link in link_in(message)


@pytest.mark.parametrize("page", ["sign-up", "sign-in", "change"])
def test_a_page_either_sends_or_says_that_it_has_sent_enough(pages, smtp, page):
    statuses = [pages[page]().status_code for _ in range(6)]
    assert statuses == [200] * 5 + [429]
    assert len(smtp.messages) == 5


def test_an_address_that_the_mail_server_refuses_is_said_to_be_the_trouble(pages, smtp):
    smtp.refused.add("new@example.com")
    response = pages["sign-up"]()
    assert response.status_code == 400
    assert "Check its spelling" in response.text
    assert not User.objects.filter(email="new@example.com").exists()


def test_a_visitor_s_run_outlasts_a_sign_up_that_failed(registry, smtp, public, client):
    run = paste(client, ["NA"])
    smtp.stop()
    sign_up("new@example.com", client)
    assert client.get(run.get_absolute_url()).status_code == 200

    smtp.start()
    sign_up("new@example.com", client)
    client.post(link_in(smtp.messages.pop()))
    run.refresh_from_db()
    assert run.user.email == "new@example.com"


@pytest.fixture
def notice(transactional_db):
    member("staff@example.com", is_staff=True)
    Provider.objects.create(name="sandbox", notice="It refuses our key.\n")


def test_a_notice_for_staff_waits_for_mail_to_come_back(notice, smtp):
    smtp.stop()
    housekeeping.tell_staff()
    smtp.start()
    housekeeping.tell_staff()
    outbox.send_due()
    [message] = smtp.sent_to("staff@example.com")
    assert message["Subject"] == "[GSTExtract] The provider sandbox needs attention"
    assert message.body == "It refuses our key.\n"


def test_a_crash_while_sending_loses_no_notice(notice, smtp, monkeypatch):
    def die(message):
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(EmailMessage, "send", die)
        housekeeping.tell_staff()
    outbox.send_due()
    assert smtp.messages == []  # for all that another process knows, it is still being sent

    with freeze_time(timezone.now() + outbox.CLAIM, tick=True):
        outbox.send_due()
    assert len(smtp.sent_to("staff@example.com")) == 1


def test_a_dead_mailbox_holds_up_no_other_and_is_given_up(notice, smtp):
    member("second@example.com", is_staff=True)
    smtp.refused.add("staff@example.com")
    housekeeping.tell_staff()
    outbox.send_due()
    assert [message.to for message in smtp.messages] == [["second@example.com"]]
    assert QueuedMail.objects.count() == 1

    with freeze_time(timezone.now() + timedelta(days=7), tick=True):
        outbox.send_due()
    assert not QueuedMail.objects.exists()


def test_a_mail_that_cannot_be_written_holds_up_no_other_and_is_given_up(transactional_db, smtp):
    outbox.add("first@example.com", "A subject cannot have\na second line", "Text")
    outbox.add("second@example.com", "A subject", "Text")
    outbox.send_due()
    assert [message.to for message in smtp.messages] == [["second@example.com"]]

    with freeze_time(timezone.now() + timedelta(days=7), tick=True):
        outbox.send_due()
    assert not QueuedMail.objects.exists()


def test_a_page_explains_any_failure_to_send(pages, settings):
    settings.DEFAULT_FROM_EMAIL = "two\nlines@example.com"
    assert NOT_SENT in pages["sign-up"]().text
    assert not User.objects.filter(email="new@example.com").exists()


def test_a_round_of_housekeeping_tries_a_waiting_mail_once(transactional_db, smtp):
    outbox.add("first@example.com", "A subject", "Text")
    smtp.stop()
    for job in housekeeping.JOBS:
        job()
    assert QueuedMail.objects.get().failures == 1
