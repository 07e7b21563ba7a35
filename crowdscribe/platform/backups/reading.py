"""Opening a site's database for a backup, even in a folder that is full or read-only."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import DatabaseError, connection

from crowdscribe.errors import InputError


@contextmanager
def readable_database() -> Iterator[None]:
    """SQLite must make a file to share its log. If it cannot, nobody else has it open either."""
    try:
        connection.introspection.table_names()
    except DatabaseError as error:
        if connection.vendor != "sqlite":
            raise InputError(f"cannot open the database: {' '.join(str(error).split())}") from None
    else:
        yield
        return
    database = Path(connection.settings_dict["NAME"]).resolve()
    log = database.with_name(f"{database.name}-wal")
    connection.close()
    before = _versions(database, log)
    # With no locks and in exclusive mode, it keeps the log's index in memory.
    how = "mode=ro&vfs=unix-none" if log.exists() else "immutable=1"
    connection.settings_dict["NAME"] = f"{database.as_uri()}?{how}"
    connection.settings_dict["OPTIONS"] = {"init_command": "PRAGMA locking_mode=EXCLUSIVE"}
    try:
        connection.introspection.table_names()
    except DatabaseError as error:
        raise InputError(f"cannot open the database: {error}") from None
    yield
    if _versions(database, log) != before:
        raise InputError("the site began to write during the backup: make it again")


def _versions(*paths: Path) -> list[int]:
    return [path.stat().st_mtime_ns for path in paths if path.exists()]
