"""Plain SQL for the statements that run for every row or every provider call.

Building a query costs the ORM ten times what running it costs the database, and a dispatcher runs
some twenty for each answer. Everything else uses the ORM. Values are always parameters.
"""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Any, TypeVar

from django.db import connection

T = TypeVar("T")


@lru_cache(maxsize=1024)
def written(moment: date) -> str:
    """As both databases read it: Django keeps their times in UTC."""
    return str(moment.astimezone(UTC).replace(tzinfo=None) if isinstance(moment, datetime) else moment)


def aware(moment: datetime) -> datetime:
    """SQLite hands back UTC without saying so."""
    return moment if moment.tzinfo else datetime.combine(moment.date(), moment.time(), UTC)


def expand(statement: str, values: Sequence[Any]) -> tuple[str, list[Any]]:
    """A list or set stands for the contents of `IN (...)`."""
    marks: list[str] = []
    flat: list[Any] = []
    for value in values:
        if isinstance(value, list | set):
            marks.append(",".join(["%s"] * len(value)) or "NULL")
            flat.extend(value)
        else:
            marks.append("%s")
            flat.append(written(value) if isinstance(value, date) else value)
    return statement % tuple(marks), flat


def fetch(statement: str, *values: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(*expand(statement, values))
        return cursor.fetchall()


def change(statement: str, *values: Any) -> int:
    """Runs an UPDATE or DELETE, and says how many rows it won."""
    with connection.cursor() as cursor:
        cursor.execute(*expand(statement, values))
        return cursor.rowcount


def insert(table: str, columns: str, rows: Sequence[Sequence[Any]]) -> list[int]:
    """Returns the new ids, in the order of `rows`."""
    ids: list[int] = []
    for group in chunks(rows, 200):
        marks = ",".join([f"({','.join(['%s'] * len(group[0]))})"] * len(group))
        values = [written(value) if isinstance(value, date) else value for row in group for value in row]
        with connection.cursor() as cursor:
            cursor.execute(f"INSERT INTO {table} ({columns}) VALUES {marks} RETURNING id", values)
            ids += sorted(row[0] for row in cursor.fetchall())
    return ids


def chunks(values: Sequence[T], size: int = 2000) -> Iterator[list[T]]:
    for start in range(0, len(values), size):
        yield list(values[start : start + size])
