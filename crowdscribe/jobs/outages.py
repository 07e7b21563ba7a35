"""Tells a service that is away for a while from a fault that would only happen again."""

import sqlite3

from django.db import InterfaceError, OperationalError

# PostgreSQL's classes for a lost connection, a deadlock, no resources and a shutdown.
PASSING_STATES = ("08", "40", "53", "57P")


class StorageUnreachable(ConnectionError):
    pass


def missing_service(error: BaseException) -> str | None:
    """The service whose absence caused this error, if that is what happened."""
    if isinstance(error, StorageUnreachable):
        return "storage"
    if not isinstance(error, OperationalError | InterfaceError):
        return None
    cause = error.__cause__
    if isinstance(cause, sqlite3.Error):
        passing = "database is locked" in str(cause)
    else:
        state = getattr(cause, "pgcode", None)
        passing = state is None or state.startswith(PASSING_STATES)
    return "database" if passing else None
