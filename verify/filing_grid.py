"""Returns laid out for reading: a table for each financial year, with months across and forms down."""

from datetime import date
from typing import NamedTuple

from verify import filing
from verify.dates import financial_year
from verify.findings import Seen
from verify.history import first_day, month_of


class Year(NamedTuple):
    name: str
    history: Seen
    months: list[date]
    forms: list[tuple[str, list[filing.Return | None]]]  # None: not owed, or beyond the history
    filed: int


def years(returns: list[filing.Return], history: Seen) -> list[Year]:
    covering = {(one.form, month): one for one in returns for month in range(one.first, one.last + 1)}
    tables = []
    for year in sorted({financial_year(first_day(month)) for _, month in covering}):
        april = month_of(date(year, 4, 1))
        months = range(april, april + 12)
        forms = [(label, [covering.get((form, month)) for month in months]) for form, label in filing.FORMS.items()]
        tables.append(
            Year(
                name=f"{year}-{(year + 1) % 100:02}",
                history=history,
                months=[first_day(month) for month in months],
                forms=[(label, cells) for label, cells in forms if any(cells)],
                filed=sum(1 for one in returns if one.filed and one.last in months),
            )
        )
    return tables


def fullest(tables: list[Year]) -> list[Year]:
    """One for each year, newest first. A provider's reach moves on, so an older history may show more of it."""
    by_worth = sorted(tables, key=lambda year: (year.name, year.filed, year.history.checked_at))
    best = {year.name: year for year in by_worth}
    return list(best.values())[::-1]
