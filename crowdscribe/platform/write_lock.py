"""How a web process waits for SQLite's one write lock.

SQLite sleeps for ever longer between its tries, up to 100 ms, and a busy site's lock is seldom free
for so long. Requests try every millisecond instead, and so also get it before the workers do.
"""

import sqlite3
import time
from collections.abc import Callable
from typing import Any

from django.db import OperationalError
from django.db.backends.base.base import BaseDatabaseWrapper

SHORTEST_PAUSE, LONGEST_PAUSE = 0.0005, 0.02  # seconds


def wait_eagerly(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """A receiver for `connection_created`."""
    if connection.vendor == "sqlite":
        connection.connection.execute("PRAGMA busy_timeout = 0")
        if _try_until_free not in connection.execute_wrappers:
            connection.execute_wrappers.insert(0, _try_until_free)


def _try_until_free(
    execute: Callable[..., Any], sql: str, parameters: Any, many: bool, context: dict[str, Any]
) -> Any:
    began = time.monotonic()
    while True:
        try:
            return execute(sql, parameters, many, context)
        except OperationalError as error:
            # A statement that is refused the lock has done nothing. A stale snapshot stays stale.
            code = getattr(error.__cause__, "sqlite_errorcode", None)
            if many or code not in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_BUSY_RECOVERY):
                raise
            waited = time.monotonic() - began
            if waited > context["connection"].settings_dict["OPTIONS"]["timeout"]:
                raise
            time.sleep(min(SHORTEST_PAUSE + waited / 50, LONGEST_PAUSE))
