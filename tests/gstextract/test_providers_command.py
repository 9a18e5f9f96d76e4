"""`gstextract providers`: the trial of every live service."""

import io
import re
from datetime import date, timedelta

import pytest
from django.core.management import CommandError, call_command
from django.urls import path

from gstextract import shop
from gstextract.management.trials import UNKNOWN_NUMBER
from tests.fakes.registry import KEY, SECRET
from tests.helpers import member
from tests.numbers import numbers
from verify.gstin import is_valid
from verify.registry import ADAPTERS

[KNOWN] = numbers(1)


def working(fake):
    fake.unknown.add(UNKNOWN_NUMBER)
    filed = date.today() - timedelta(days=10)
    fake.filings[KNOWN].append(("GSTR3B", f"{filed - timedelta(days=31):%m%Y}", filed))
    return fake


@pytest.fixture
def provider(fakes, settings):
    fake = working(fakes("sandbox"))
    settings.PROVIDERS = [fake.config()]
    return fake


def run(*arguments, output=None):
    """What it printed, and the subjects that failed."""
    output = output or io.StringIO()
    exited_1 = False
    try:
        call_command("providers", "--gstin", KNOWN, *arguments, stdout=output)
    except CommandError:
        exited_1 = True
    failed = re.findall(r"^FAILED +(.+?):", output.getvalue(), re.MULTILINE)
    assert exited_1 == bool(failed)
    return output.getvalue(), failed


def test_everything_is_tried_by_a_real_process(install, fakes, razorpay, smtp):
    providers = [working(fakes(name)) for name in ADAPTERS]
    for service in (*providers, razorpay, smtp):
        install.environment |= service.environment()
    install.environment["GSTEXTRACT_PROVIDERS"] = ",".join(ADAPTERS)
    output = install.run("providers", "--gstin", KNOWN, "--email", "operator@example.com").stdout

    for fake in providers:
        announced = int(re.search(rf"  {fake.name}: up to (\d+) calls", output)[1])
        spared = 1 if fake.name == "sandbox" else 0  # last year's frequency, if nothing was filed then
        assert announced - spared <= fake.calls.total() <= announced
    assert f"sandbox, filing history: {KNOWN} has filed 1 return" in output
    assert "12 passed, 0 failed, 4 not checked." in output
    assert [link["status"] for link in razorpay.links.values()] == ["cancelled"]
    assert len(smtp.sent_to("operator@example.com")) == 1
    assert KEY not in output and SECRET not in output
    assert is_valid(UNKNOWN_NUMBER)


def test_it_says_what_may_be_billed_before_any_call(provider):
    output = io.StringIO()
    said_by_then = []
    provider.fault = lambda gstin: said_by_then.append(output.getvalue())
    run(output=output)
    assert said_by_then[0].startswith("What may be billed:\n  sandbox: up to")


def test_a_dry_run_calls_nothing(provider, razorpay, smtp):
    output, _ = run("--dry-run", "--email", "operator@example.com")
    assert "Razorpay: one payment link" in output and "Nothing was checked." in output
    assert not (provider.calls or razorpay.links or smtp.messages)


def test_what_is_not_set_up_is_said(provider, settings):
    output, failed = run()
    assert failed == []
    assert "not checked  Razorpay, payment link: RAZORPAY_KEY is not set" in output
    assert "not checked  Mail: EMAIL_URL names no mail server" in output
    settings.PROVIDERS = []
    settings.RAZORPAY_KEY = "a key with no secret"
    assert run()[1] == ["Providers", "Razorpay, payment link"]


@pytest.mark.parametrize(
    "spoil, subject",
    [
        (lambda fake: fake.unknown.add(KNOWN), "known number"),
        (lambda fake: fake.unsupported.add(KNOWN), "known number"),
        (lambda fake: fake.records[KNOWN].update(status=None), "known number"),
        (lambda fake: fake.unknown.clear(), "unknown number"),
        (lambda fake: (fake.unknown.clear(), fake.unsupported.add(UNKNOWN_NUMBER)), "unknown number"),
        (lambda fake: fake.filings.clear(), "filing history"),
    ],
)
def test_the_wrong_kind_of_answer_fails(provider, spoil, subject):
    spoil(provider)
    assert run()[1] == [f"sandbox, {subject}"]


def test_razorpay_s_refusal_is_quoted(provider, razorpay):
    razorpay.refusal = "Live mode is disabled"
    output, failed = run()
    assert failed == ["Razorpay, payment link"]
    assert "Live mode is disabled" in output


@pytest.mark.parametrize("reply", [(503, {}), (200, {"id": "plink_1", "status": "created"})])
def test_a_link_that_was_not_cancelled_is_named(provider, razorpay, reply):
    razorpay.cancel = lambda link: reply
    output, failed = run()
    assert failed == ["Razorpay, payment link"]
    assert "plink_1 was made, but must be cancelled by hand" in output


def test_mail_goes_to_staff_by_default_and_can_fail(provider, smtp, transactional_db):
    assert "not checked  Mail: there is no staff account" in run()[0]
    member("staff@example.com", is_staff=True)
    run()
    assert len(smtp.sent_to("staff@example.com")) == 1
    smtp.stop()
    assert run()[1] == ["Mail"]


def test_any_failure_to_send_is_a_failed_trial(provider, smtp, settings):
    settings.DEFAULT_FROM_EMAIL = "two\nlines@example.com"
    assert run("--email", "operator@example.com")[1] == ["Mail"]


def test_a_dry_run_leaves_the_database_alone(install, smtp):
    output = install.run("providers", "--dry-run", **smtp.environment()).stdout
    assert not list(install.folder.glob("*.sqlite3"))
    assert "Mail: one message, to the first staff account" in output


def test_the_trial_link_returns_to_wherever_buyers_do(provider, razorpay, settings):
    class MovedUrls:
        urlpatterns = [path("moved/", shop.callback, name="payment_callback")]

    settings.ROOT_URLCONF = MovedUrls
    run()
    assert razorpay.links["plink_1"]["callback_url"] == f"{settings.BASE_URL}/moved/"


def test_a_number_of_the_wrong_length_is_refused_before_any_call(provider):
    with pytest.raises(CommandError, match="15 letters and digits"):
        call_command("providers", "--gstin", "x")
    assert not provider.calls
