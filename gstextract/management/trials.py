"""Trials of the live services, for `gstextract providers`. Only the expected answer passes."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from django.conf import settings
from django.core.mail import send_mail
from django.urls import reverse
from django.utils.crypto import get_random_string

from billing import razorpay
from verify.gstin import check_character, is_valid
from verify.registry.adapter import Adapter
from verify.registry.answers import FILINGS, REGISTRATION, Answer, Ask, Failure, Found, NotFound, Reply
from verify.text import counted

# Well formed, so that a provider asks the registry, but invented. It is no sample, which we would answer ourselves.
UNKNOWN_NUMBER = "27ZZZCZ0000Z9Z" + check_character("27ZZZCZ0000Z9Z")
ONE_RUPEE = 100  # in paise; the least that Razorpay takes


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "FAILED"
    SKIPPED = "not checked"


class Result(NamedTuple):
    outcome: Outcome
    subject: str
    detail: str


def provider_calls(adapter: Adapter) -> int:
    return 2 * adapter.calls_for[REGISTRATION] + adapter.calls_for.get(FILINGS, 0)


def try_provider(adapter: Adapter, gstin: str) -> Iterator[Result]:
    known = try_known_number(adapter, gstin)
    yield known
    yield try_unknown_number(adapter)

    subject = f"{adapter.config.name}, filing history"
    if FILINGS not in adapter.calls_for:
        yield Result(Outcome.SKIPPED, subject, "this provider has none")
    elif known.outcome == Outcome.FAILED:
        yield Result(Outcome.SKIPPED, subject, "it needs the known number to be found")
    else:
        yield try_filings(adapter, gstin, subject)


def try_known_number(adapter: Adapter, gstin: str) -> Result:
    subject = f"{adapter.config.name}, known number"
    reply = adapter.fetch([Ask(gstin)])
    [answer] = reply.answers
    if not isinstance(answer, Found):
        return Result(Outcome.FAILED, subject, f"expected a record for {gstin}, but {described(answer)}")
    if not answer.status:
        return Result(Outcome.FAILED, subject, f"the record for {gstin} has no status")
    facts = [f"{gstin} is {answer.legal_name} ({answer.status})", *pace_and_balance(adapter, reply)]
    if not is_valid(gstin):
        facts.append("that is a test number, so try a real one with --gstin")
    return Result(Outcome.PASSED, subject, "; ".join(facts))


def pace_and_balance(adapter: Adapter, reply: Reply) -> Iterator[str]:
    yield f"{reply.seconds * 1000:.0f} ms"
    yield f"{adapter.config.rate or reply.rate or 'unlimited'} a minute"
    if reply.balance is not None:
        yield f"{reply.balance} credits left"


def try_unknown_number(adapter: Adapter) -> Result:
    subject = f"{adapter.config.name}, unknown number"
    [answer] = adapter.fetch([Ask(UNKNOWN_NUMBER)]).answers
    if not isinstance(answer, NotFound):
        return Result(Outcome.FAILED, subject, f"expected no record for {UNKNOWN_NUMBER}, but {described(answer)}")
    return Result(Outcome.PASSED, subject, f"{UNKNOWN_NUMBER} has no record")


def try_filings(adapter: Adapter, gstin: str, subject: str) -> Result:
    [answer] = adapter.fetch([Ask(gstin, FILINGS)]).answers
    if not isinstance(answer, Found):
        return Result(Outcome.FAILED, subject, f"expected returns for {gstin}, but {described(answer)}")
    returns = answer.details["returns"]
    if not returns:  # which is also how a misread reply would look
        return Result(Outcome.FAILED, subject, f"no returns came for {gstin}. If it files none, try another --gstin")
    return Result(Outcome.PASSED, subject, f"{gstin} has filed {counted(len(returns), 'return')}")


def described(answer: Answer) -> str:
    if isinstance(answer, Failure):
        return f"it {answer.fault.value}: {answer.detail}"
    if isinstance(answer, Found):
        return f"it found {answer.legal_name}"
    if isinstance(answer, NotFound):
        return "it has no record"
    return "it cannot answer for that number"


def try_razorpay(email: str) -> Iterator[Result]:
    subject = "Razorpay, payment link"
    if not (settings.RAZORPAY_KEY or settings.RAZORPAY_SECRET):
        yield Result(Outcome.SKIPPED, subject, "RAZORPAY_KEY is not set")
        return
    if not razorpay.is_set_up():
        yield Result(Outcome.FAILED, subject, "it needs both RAZORPAY_KEY and RAZORPAY_SECRET")
        return
    yield try_link(email, subject)

    if settings.RAZORPAY_KEY.startswith("rzp_test_"):
        yield Result(Outcome.SKIPPED, "Razorpay, live mode", "RAZORPAY_KEY is a test key")
    why = "only a real payment tries it"
    if not settings.RAZORPAY_WEBHOOK_SECRET:
        why = "RAZORPAY_WEBHOOK_SECRET is not set"
    yield Result(Outcome.SKIPPED, "Razorpay, webhook", why)


def try_link(email: str, subject: str) -> Result:
    try:
        link_id, _ = razorpay.create_link(
            amount=ONE_RUPEE,
            reference=f"trial-{get_random_string(20)}",
            description="A trial by GSTExtract. Do not pay.",
            email=email or "trial@example.com",
            callback_url=settings.BASE_URL + reverse("payment_callback"),
        )
    except razorpay.Unavailable as error:
        return Result(Outcome.FAILED, subject, f"no link was made: {error}")

    left_open = f"{link_id} was made, but must be cancelled by hand"
    try:
        status = razorpay.cancel_link(link_id).get("status")
    except razorpay.Unavailable as error:
        return Result(Outcome.FAILED, subject, f"{left_open}: {error}")
    if status != "cancelled":
        return Result(Outcome.FAILED, subject, f"{left_open}: its status is {status!r}")
    return Result(Outcome.PASSED, subject, f"{link_id} was made and cancelled")


def mail_is_set_up() -> bool:
    """The other backends print mail, or write it to files, and never fail."""
    return settings.EMAIL_BACKEND.endswith(".smtp.EmailBackend")


def try_mail(email: str) -> Result:
    if not mail_is_set_up():
        return Result(Outcome.SKIPPED, "Mail", "EMAIL_URL names no mail server")
    if not email:
        return Result(Outcome.SKIPPED, "Mail", "there is no staff account to send it to, so give --email")
    try:
        send_mail("[GSTExtract] Mail works", "This was sent by: gstextract providers", None, [email])
    except Exception as error:
        return Result(Outcome.FAILED, "Mail", f"nothing was sent to {email}: {error!r}")
    return Result(Outcome.PASSED, "Mail", f"the server accepted one for {email}; see that it arrives")
