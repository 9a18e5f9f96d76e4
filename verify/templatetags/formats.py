from datetime import UTC, date, datetime
from typing import Any

from django import template
from django.utils import timezone

from verify import dates, text, verdicts
from verify.findings import OUTCOMES
from verify.registry import source_in_words

register = template.Library()
register.filter("grouped", lambda number: text.grouped(number or 0))
register.filter("rupees", text.rupees)
register.filter("counted", lambda number, noun: text.counted(number or 0, noun))
register.filter("verdict_word", lambda level: verdicts.WORDS[level] or "none")
register.filter("verdict_label", lambda level: verdicts.LABELS[level])
register.filter("source_in_words", source_in_words)
register.filter("headline", verdicts.headline)


@register.filter
def shown_reasons(reasons: str) -> list[str]:
    """Without those that the row's badge, date and tag say already."""
    return [reason for reason in reasons.splitlines() if not reason.startswith(("No problem found on", "Sample:"))]


@register.filter
def day(value: Any) -> Any:
    """A date as India writes it. Anything else passes through."""
    if isinstance(value, datetime):
        value = dates.india_day(value)
    return dates.show(value) if isinstance(value, date) else value


@register.filter
def moment(value: datetime) -> str:
    return dates.show_moment(value)


@register.filter
def age(value: datetime) -> str:
    days = (timezone.localdate() - dates.india_day(value)).days
    return {0: "today", 1: "yesterday"}.get(days, f"{days} days ago")


@register.filter
def duration(seconds: float) -> str:
    if seconds < 5:
        return "a few seconds"
    if seconds < 55:
        return f"about {5 * round(seconds / 5)} seconds"
    if seconds < 5400:
        return f"about {text.counted(round(seconds / 60), 'minute')}"
    return f"about {round(seconds / 3600)} hours"


@register.filter
def epoch(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


@register.filter
def outcome_label(outcome: str) -> str:
    """As it reads inside a sentence."""
    return OUTCOMES[outcome][0].lower() + OUTCOMES[outcome][1:]


@register.filter
def breakdown(tally: dict[str, int]) -> str:
    """Why a run cost what it did."""
    return ", ".join(f"{text.grouped(tally[key])} {outcome_label(key)}" for key in OUTCOMES if tally.get(key))
