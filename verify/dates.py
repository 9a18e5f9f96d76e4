"""Dates as India writes them: day first, always."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from functools import lru_cache
from zoneinfo import ZoneInfo

INDIA = ZoneInfo("Asia/Kolkata")

# With every separator turned into one space. Only a named month may come before its day.
FORMATS = (
    *("%d %m %Y", "%d %m %y", "%Y %m %d", "%d %b %Y", "%d %b %y", "%d %B %Y", "%d %B %y"),
    *("%b %d %Y", "%B %d %Y", "%Y %b %d"),
)
NOISE = re.compile(
    r"[T\s]+\d{1,2}:\d{2}.*$"  # a time
    r"|(?<=\d)(?:st|nd|rd|th)\b|(?<=sep)t\b|^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def read_date(text: str) -> date | None:
    text = re.sub(r"^\s*(20\d\d)(\d\d)(\d\d)\s*$", r"\1-\2-\3", text[:60])
    words = " ".join(re.findall(r"\d+|[^\W\d]+", NOISE.sub("", text.strip())))
    for form in FORMATS:
        with suppress(ValueError):
            day = datetime.strptime(words, form).date()
            if 1950 <= day.year < 2100:
                return day
    return None


def india_day(moment: datetime) -> date:
    return moment.astimezone(INDIA).date()


def midnight(day: date) -> datetime:
    """The moment at which the day begins in India."""
    return datetime.combine(day, time(), INDIA)


def financial_year(day: date) -> int:
    """The calendar year in which the day's financial year (April to March) began."""
    return day.year - (day.month < 4)


@lru_cache(maxsize=4096)
def show(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def show_moment(moment: datetime) -> str:
    return f"{show(india_day(moment))}, {moment.astimezone(INDIA):%H:%M}"
