"""Django's SQLite backend, with checkpoints that are safe on every version of SQLite.

A checkpoint copies the write-ahead log into the database file. Before 3.51.3, one that starts just as
another connection writes can skip pages, and so corrupt the file (sqlite.org/wal.html#walresetbug).
Python uses whichever SQLite the system has. So automatic checkpoints are off, and ours hold the write lock.

SQLite still checkpoints when the last connection closes. That is safe: it locks the whole file first.
"""

import os
import sqlite3
from contextlib import closing
from typing import Any

from django.db import NotSupportedError
from django.db.backends.sqlite3 import base

OLDEST_VERSION = (3, 35)  # the first with RETURNING
LOG_LIMIT = 4 * 2**20  # bytes; about where SQLite would checkpoint by itself


class DatabaseWrapper(base.DatabaseWrapper):
    def check_database_version_supported(self) -> None:
        version = self.get_database_version()
        if version < OLDEST_VERSION:
            needed = ".".join(map(str, OLDEST_VERSION))
            found = ".".join(map(str, version))
            raise NotSupportedError(
                f"GSTExtract needs SQLite {needed} or later, and this Python has {found}. "
                "Use a Python with a newer SQLite, or set DATABASE_URL to a PostgreSQL database."
            )

    def get_new_connection(self, conn_params: dict[str, Any]) -> sqlite3.Connection:
        connection = super().get_new_connection(conn_params)
        connection.execute("PRAGMA wal_autocheckpoint = 0")
        # The first write after a checkpoint cuts the log back to this size, so a larger log is due another.
        connection.execute(f"PRAGMA journal_size_limit = {LOG_LIMIT}")
        # The log lies beside the real file, which is not the configured one if that is a link.
        _, _, self.path = connection.execute("PRAGMA database_list").fetchone()
        return connection

    def _start_transaction_under_autocommit(self) -> None:
        """Every process that writes comes through here, so even a one-off command keeps the log short."""
        if self.log_size() > LOG_LIMIT:
            with self.wrap_database_errors:
                self.checkpoint()
        super()._start_transaction_under_autocommit()  # type: ignore[misc]

    def log_size(self) -> int:
        try:
            return os.path.getsize(f"{self.path}-wal")
        except FileNotFoundError:
            return 0

    def checkpoint(self) -> None:
        """It takes two connections, since the one that holds the write lock may not checkpoint.

        The other modes of checkpoint take that lock themselves, but go ahead without it when it is busy.
        """
        self.connection.execute("BEGIN IMMEDIATE")
        try:
            with closing(sqlite3.connect(self.path)) as other:
                other.execute("PRAGMA wal_checkpoint(PASSIVE)")
        finally:
            self.connection.execute("COMMIT")
