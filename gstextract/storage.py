"""Checking the database, backing it up, and bringing it up to date."""

import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from filelock import FileLock

MIGRATING = 0x475354  # the number of PostgreSQL's advisory lock


def refuse_if_damaged(database: sqlite3.Connection) -> None:
    try:
        faults = [fault for (fault,) in database.execute("PRAGMA integrity_check(5)")]
    except sqlite3.OperationalError:
        raise  # locked or unreadable, which says nothing of what it holds
    except sqlite3.DatabaseError as error:
        faults = [str(error)]
    if faults != ["ok"]:
        advice = "The database is damaged. Keep its files, and restore the last good backup. SQLite reports:"
        raise CommandError("\n".join([advice, *faults]))


def check_file() -> None:
    """Checks the SQLite file that is in use, if there is one yet."""
    path = Path(connection.settings_dict["NAME"])
    if not path.exists():
        return
    try:
        with closing(sqlite3.connect(path, timeout=60)) as live:
            refuse_if_damaged(live)
    except sqlite3.OperationalError as error:
        raise CommandError(f"The database cannot be opened: {error}") from None


def back_up(target: Path) -> None:
    """A consistent copy, even while serving. It takes its name only once it is whole and checked."""
    if connection.vendor != "sqlite":
        raise CommandError("backup copies a SQLite database. For PostgreSQL, use pg_dump.")
    source = Path(connection.settings_dict["NAME"])
    if not source.exists():
        raise CommandError(f"There is no database at {source}.")
    if target.exists():
        raise CommandError(f"{target} exists already. Choose a new name.")
    partial = target.with_name(f"{target.name}.{os.getpid()}.partial")
    try:
        partial.touch(0o600)
        with closing(sqlite3.connect(source, timeout=60)) as live, closing(sqlite3.connect(partial)) as copy:
            live.backup(copy)
            refuse_if_damaged(copy)
            copy.execute("PRAGMA journal_mode=DELETE")  # one file, with no -wal beside it
        partial.replace(target)
    except (OSError, sqlite3.Error) as error:
        raise CommandError(f"The backup could not be written to {target}: {error}") from None
    finally:
        partial.unlink(missing_ok=True)


def bring_up_to_date() -> bool:
    """True if there was no database, and one was made."""
    with FileLock(settings.DATA_DIR / "migrate.lock"), connection.cursor() as cursor:
        if connection.vendor == "postgresql":  # other machines may be starting too
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATING])
        try:
            is_new = not MigrationRecorder(connection).applied_migrations()
            migrate_with_backup()
            return is_new
        finally:
            if connection.vendor == "postgresql":
                cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATING])


def migrate_with_backup() -> None:
    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return
    if executor.loader.applied_migrations:
        if connection.vendor != "sqlite":
            raise CommandError("The database needs migrating. Back it up with pg_dump, then run: gstextract migrate")
        target = settings.DATA_DIR / f"before-migration-{timezone.localtime():%Y%m%d-%H%M%S}.sqlite3"
        back_up(target)
        print(f"Backed up to {target} before migrating.", file=sys.stderr)
    call_command("migrate", interactive=False, verbosity=0)
