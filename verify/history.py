"""A filing history as a provider gave it: what was filed, how far back it reaches, and how often returns fall due."""

from datetime import date
from typing import Any


def month_of(day: date) -> int:
    """Months are counted from year 0, so a quarter begins on a multiple of three."""
    return day.year * 12 + day.month - 1


def first_day(month: int) -> date:
    return date(month // 12, month % 12 + 1, 1)


def month_from(text: str) -> int:
    return int(text[:4]) * 12 + int(text[5:7]) - 1


def quarter_of(month: int) -> int:
    return month - month % 3


class History:
    def __init__(self, details: dict[str, Any], registered_on: date | None, fetched_on: date) -> None:
        self.since = month_from(details["since"])
        self.registered = month_of(registered_on or date.min)
        # Any provider is taken to reach back a year. A return is filed in the month after its own.
        self.shows_registration = self.registered + 1 >= min(self.since, month_of(fetched_on) - 12)
        self.filed: dict[tuple[str, int], date] = {}
        for form, period, day in sorted(details["returns"], reverse=True):  # of two filings, the earlier counts
            self.filed[form, month_from(period)] = date.fromisoformat(day)
        self.quarterly = {month_from(quarter): chosen for quarter, chosen in details["quarterly"].items()}
        self.learn_frequency()

    def months_filed(self, form: str) -> list[int]:
        return sorted(month for filed_form, month in self.filed if filed_form == form)

    def reaches(self, form: str) -> int:
        """The first month that it speaks for. Returns are filed in order, so all that follow one it shows are in it."""
        return min([self.since, *self.months_filed(form)])

    def learn_frequency(self) -> None:
        months = self.months_filed("GSTR3B")
        # Only a monthly filer has a 3B for a quarter's first months.
        monthly = {quarter_of(month) for month in months if month % 3 < 2}
        self.quarterly |= dict.fromkeys(monthly, False)
        in_full_view = max(self.reaches("GSTR3B"), self.registered)
        for quarter in map(quarter_of, months):
            between_monthly = {quarter - 3, quarter + 3} <= monthly  # likelier a gap than two changes of mind
            if quarter >= in_full_view and not between_monthly:
                self.quarterly.setdefault(quarter, True)

    def is_quarterly(self, quarter: int) -> bool:
        """A filer's frequency rarely changes, so the last known carries forward. With none, the later date counts."""
        if earlier := [known for known in self.quarterly if known <= quarter]:
            return self.quarterly[max(earlier)]
        if self.quarterly:
            return self.quarterly[min(self.quarterly)]
        return True
