"""SQLite's checkpoints, its version, and damage to its file."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.db import connection, connections, transaction
from django.db.backends.base import base as django_base

from verify.models import Provider

MEGABYTE = 2**20
on_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="It is about SQLite.")


def write(megabytes, name="filler"):
    for number in range(megabytes * 4):
        with transaction.atomic():
            Provider.objects.create(name=f"{name} {number}", notice="x" * (MEGABYTE // 4))


def log_size():
    return Path(f"{connection.settings_dict['NAME']}-wal").stat().st_size


@on_sqlite
def test_no_commit_starts_a_checkpoint(transactional_db):
    assert connection.cursor().execute("PRAGMA wal_autocheckpoint").fetchone() == (0,)


@on_sqlite
def test_nobody_can_write_during_a_checkpoint(transactional_db, monkeypatch):
    connect = sqlite3.connect
    writers_let_in = []

    def try_to_write(statement):
        if "wal_checkpoint" in statement:
            with closing(connect(connection.settings_dict["NAME"], timeout=0)) as writer:
                with suppress(sqlite3.OperationalError):
                    writer.execute("BEGIN IMMEDIATE")
                writers_let_in.append(writer.in_transaction)

    def watched_connect(*arguments, **options):
        watched = connect(*arguments, **options)
        watched.set_trace_callback(try_to_write)
        return watched

    monkeypatch.setattr(sqlite3, "connect", watched_connect)
    write(20)
    assert len(writers_let_in) >= 3
    assert not any(writers_let_in)


@on_sqlite
def test_the_log_stays_small_with_no_server_running(transactional_db):
    write(30)
    assert log_size() < 5 * MEGABYTE


@on_sqlite
def test_a_long_reader_holds_up_no_writer_and_the_log_shrinks_after_it(transactional_db):
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM verify_provider").fetchall()
        write(12)
        assert log_size() > 12 * MEGABYTE
    write(1, "later")
    assert log_size() < 5 * MEGABYTE


@on_sqlite
def test_many_writers_lose_nothing(transactional_db):
    def write_and_close(name):
        write(10, name)
        connections.close_all()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write_and_close, "abcd"))
    assert Provider.objects.count() == 160
    assert connection.cursor().execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@on_sqlite
def test_an_sqlite_without_returning_is_refused_by_name(transactional_db, monkeypatch):
    connection.close()
    monkeypatch.setattr(django_base, "RAN_DB_VERSION_CHECK", set())
    monkeypatch.setattr(sqlite3.dbapi2, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(CommandError, match=r"SQLite 3\.35 or later.*3\.34\.1"):
        call_command("grant", "a@example.com", 5, "--create")


def lose_a_page(database, name):
    """As if a write had never reached the file."""
    with closing(sqlite3.connect(database)) as opened:
        [page] = opened.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [name]).fetchone()
        [size] = opened.execute("PRAGMA page_size").fetchone()
    with database.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))


# No money rule reads the first. Nothing can start without the second.
@pytest.mark.parametrize("table", ["django_session", "django_migrations"])
def test_audit_and_backup_find_damage(install, tmp_path, table):
    install.run("grant", "a@example.com", 5, "--create")
    assert "The database file is intact." in install.run("audit").stdout
    lose_a_page(install.folder / "gstextract.sqlite3", table)

    for command in (["audit"], ["backup", tmp_path / "copy.sqlite3"]):
        done = install.run(*command, check=False)
        assert (done.returncode, done.stdout) == (1, "")
        assert "The database is damaged" in done.stderr
        assert "Traceback" not in done.stderr
    assert not list(tmp_path.glob("copy*"))
