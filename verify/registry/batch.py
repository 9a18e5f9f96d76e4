"""Any service that speaks the batch contract, such as another GSTExtract."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from verify.registry.adapter import Adapter
from verify.registry.answers import Answer, Ask, Failure, Fault, Found, NotFound, Reply, Unsupported
from verify.registry.fields import dig, registration, text, whole
from verify.registry.gstinapi_in import KEYS
from verify.registry.transport import seconds_from

MAX_ITEMS = 200
NOT_FOUND = "not found in the GST registry"
CLOCK_SLACK = timedelta(minutes=10)


class Batch(Adapter):
    service = "a GST lookup service"
    default_rate = 0  # it announces its own
    default_concurrency = 4
    batches = True
    chunk = MAX_ITEMS
    attempts = 2
    seconds = 45.0

    def answer_all(self, asks: Sequence[Ask], reply: Reply) -> list[Answer]:
        body = {"requests": [{"gstin": ask.gstin, "max_age_days": ask.max_age_days} for ask in asks]}
        try:
            response = self.transport.call("/v1/gstin/batch", {"x-api-key": self.config.key}, body)
        except Failure as failure:
            if failure.maybe_billed:  # it timed out, so the retry is smaller
                self.chunk = max(1, len(asks) // 2)
            raise
        results = dig(response.body, "results")
        if response.status != 200 or not isinstance(results, list) or len(results) != len(asks):
            raise response.failure()
        self.chunk = min(MAX_ITEMS, self.chunk + max(1, self.chunk // 4))
        reply.billed = whole(response.body.get("billed")) or 0
        reply.balance = whole(response.headers.get("x-api-remaining-credits"))
        reply.rate = whole(response.headers.get("x-rate-limit-limit"))
        answers = [item_answer(ask, result) for ask, result in zip(asks, results, strict=True)]
        # While a busy service gets through other items, waiting is worth ten times as many rounds.
        rounds = 10 if all(isinstance(answer, Failure) for answer in answers) else 1
        for answer in answers:
            if isinstance(answer, Failure) and answer.fault == Fault.RATE:
                answer.rounds = rounds
        # Where a record does not say whether it was billed, the free ones are those left over.
        marks = [dig(answer.raw, "data", "billed") for answer in answers if isinstance(answer, Found)]
        reply.free = max(0, len(marks) - reply.billed) if None in marks else marks.count(False)
        return answers


def item_answer(ask: Ask, result: Any) -> Answer:
    status, code = dig(result, "status"), whole(dig(result, "code"))
    if status == "ok":
        try:
            return relayed(ask, result)
        except Failure as failure:
            return failure
    if code == 402:
        return Failure(Fault.CREDIT, "insufficient credits")
    if code == 429:
        return Failure(Fault.RATE, "item turned away", seconds_from(result.get("retryAfter")))
    if status == "error" and code is None:
        return NotFound(result) if result.get("error") == NOT_FOUND else Unsupported()
    return Failure(Fault.BAD, "an unrecognised item")


def relayed(ask: Ask, result: dict[str, Any]) -> Found:
    found, now = registration(ask, result, result.get("data"), **KEYS), datetime.now(UTC)
    if result["data"].get("sample"):
        raise Failure(Fault.BAD, "an invented sample")
    try:
        checked_at = datetime.fromisoformat(text(result["data"].get("checked_at")))
    except ValueError:
        raise Failure(Fault.BAD, "a record with no date", maybe_billed=True) from None
    found.checked_at = min(now, checked_at if checked_at.tzinfo else checked_at.replace(tzinfo=UTC))
    if now - found.checked_at > timedelta(ask.max_age_days) + CLOCK_SLACK:
        raise Failure(Fault.BAD, "a record older than was asked for", maybe_billed=True)
    return found
