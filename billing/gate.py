from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from billing.models import Gate


@contextmanager
def money() -> Iterator[None]:
    """A transaction that takes its turn with every other one that moves money or changes a run.

    Updating one row first does on PostgreSQL what IMMEDIATE does on SQLite. Without it, grouped
    updates deadlock, and "nothing left and no hold outstanding" can race with a landing refund.
    Never call the network inside it.
    """
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        while True:
            cursor.execute("UPDATE billing_gate SET turns = turns + 1")
            if cursor.rowcount:
                break
            Gate.objects.bulk_create([Gate(pk=1)], ignore_conflicts=True)
        yield
