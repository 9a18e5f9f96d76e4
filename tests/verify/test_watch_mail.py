"""A scheduled recheck in an outage, and its mail through a real SMTP server."""

from datetime import timedelta

import pytest
from django.core.mail import EmailMessage
from freezegun import freeze_time

from tests.helpers import balance, check, column, finish, member
from tests.numbers import numbers
from tests.watching import night, watch
from verify.models import Provider
from verify.watch import retries, schedule
from verify.watch.mail import send_due

SUPPLIERS = numbers(3)


@pytest.fixture
def clock(settings, registry):
    settings.SESSION_COOKIE_AGE = 10**8
    with freeze_time("2026-01-01", tick=True) as frozen:
        yield frozen


@pytest.fixture
def user(clock):
    client = member(credits=100)
    watch(client, check(client, SUPPLIERS), credit_cap=2)
    return client


def later(clock, wait):
    clock.tick(wait + timedelta(seconds=30))
    schedule.start_due()
    finish()
    send_due()


def subjects(smtp):
    return [message["Subject"] for message in smtp.messages]


def test_an_outage_is_mailed_and_retried_within_the_cap(registry, smtp, user, clock):
    registry.fault = lambda gstin: "500"
    registry.records[SUPPLIERS[0]] = {"status": "Suspended"}
    run = night(clock, "2026-01-25")
    assert subjects(smtp) == ["Client: 3 not checked"]
    assert "No supplier was rechecked" in smtp.messages[0].body and "tried again" in smtp.messages[0].body

    later(clock, retries.WAITS[0])
    assert len(smtp.messages) == 1  # it has nothing new to say
    registry.fault = lambda gstin: None
    Provider.objects.update(rests=1)  # after an even number, the first call is for a supplier at random
    later(clock, retries.WAITS[1])
    assert (column(user, run), balance(user)) == (["charged", "charged", "deferred"], 95)
    assert subjects(smtp)[1:] == ["Client: 1 supplier changed, 1 not checked"]
    later(clock, timedelta(2))
    assert (len(smtp.messages), balance(user)) == (2, 95)


def test_retries_end_and_say_so(registry, smtp, user, clock, monkeypatch):
    monkeypatch.setattr(retries, "WAITS", retries.WAITS[:1])
    registry.fault = lambda gstin: "500"
    night(clock, "2026-01-25")
    later(clock, retries.WAITS[0])
    calls = registry.calls.total()
    later(clock, timedelta(2))
    assert ["You can resume" in message.body for message in smtp.messages] == [False, True]
    assert registry.calls.total() == calls


def test_a_list_taken_off_its_schedule_is_not_retried(registry, user, clock):
    registry.fault = lambda gstin: "500"
    run = night(clock, "2026-01-25")
    watch(user, run, schedule="manual")
    registry.fault = lambda gstin: None
    later(clock, timedelta(1))
    assert balance(user) == 97


def test_only_a_lack_of_credits_is_called_that(smtp, clock):
    client = member(credits=4)
    watch(client, check(client, SUPPLIERS))
    night(clock, "2026-01-25")
    assert subjects(smtp) == ["Client: 2 not checked, credits ran out"]


def test_a_crash_while_sending_loses_no_mail(smtp, user, clock, monkeypatch):
    def die(message):
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(EmailMessage, "send", die)
        night(clock, "2026-01-25")
    send_due()
    assert smtp.messages == []  # for all anyone knows, it is still being sent
    later(clock, timedelta(minutes=2))
    later(clock, timedelta(minutes=2))
    assert subjects(smtp) == ["Client: 1 not checked"]


def test_mail_waits_for_the_mail_server(smtp, user, clock):
    smtp.stop()
    night(clock, "2026-01-25")
    later(clock, timedelta(3))
    smtp.start()
    later(clock, timedelta(hours=1))
    assert subjects(smtp) == ["Client: 1 not checked"]
