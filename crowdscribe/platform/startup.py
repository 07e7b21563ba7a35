"""Bring Django up for a command, on a data folder or a database that may be new."""

import fcntl
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from crowdscribe.apps.jobs.outages import DISK, missing_service
from crowdscribe.errors import InputError

MIGRATION_LOCK = 0x63726F7764  # any number that every process agrees on


def open_site(*, inline_jobs: bool = False) -> None:
    connect()
    settings.JOBS_INLINE = inline_jobs
    if inline_jobs:
        tidy_up_when_stopped()
    with changing_tables():
        executor = MigrationExecutor(connection)
        refuse_newer(executor.loader, executor.loader.applied_migrations, "the site's data")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            migrate()


def tidy_up_when_stopped() -> None:
    """SIGTERM then unwinds the command, as Ctrl-C does."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))


def migrate() -> None:
    call_command("migrate", verbosity=0)
    if connection.vendor == "sqlite":
        # What a migration has sealed must not stay among the planner's samples, or in the log.
        with connection.cursor() as cursor:
            cursor.execute("DROP TABLE IF EXISTS sqlite_stat4")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def connect() -> None:
    django.setup()
    try:
        with _folder_lock():  # SQLite refuses two processes that turn on its log together.
            connection.ensure_connection()
    except DatabaseError as error:
        if missing_service(error) == DISK:
            raise
        raise InputError(f"cannot open the database: {' '.join(str(error).split())}") from None


def refuse_newer(loader: MigrationLoader, applied: Iterable[tuple[str, str]], what: str) -> None:
    known = {*loader.disk_migrations}
    known.update(*(migration.replaces for migration in loader.disk_migrations.values()))
    if unknown := sorted(set(applied) - known):
        raise InputError(
            f"{what} is from a newer version of crowdscribe: "
            f"this one lacks the migration {'.'.join(unknown[0])}"
        )


@contextmanager
def changing_tables() -> Iterator[None]:
    """Processes that start together, on any machines, take turns."""
    if connection.vendor != "postgresql":
        with _folder_lock():
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    try:
        yield
    finally:
        connection.close()  # This ends the lock.


@contextmanager
def _folder_lock() -> Iterator[None]:
    with (settings.DATA_DIR / "migration.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
