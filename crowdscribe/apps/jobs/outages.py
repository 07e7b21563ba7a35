"""Tells a service that is away for a while from a fault that would only happen again."""

import errno
import sqlite3

from django.db import InterfaceError, OperationalError

# PostgreSQL's classes for a lost connection, a deadlock, no resources and a shutdown.
PASSING_STATES = ("08", "40", "53", "57P")
DISK = "disk"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)
_SQLITE_CANNOT_WRITE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")
_POSTGRESQL_DISK_FULL = "53100"


class StorageUnreachable(ConnectionError):
    pass


def missing_service(error: BaseException) -> str | None:
    """The service whose absence caused this error, if that is what happened."""
    if isinstance(error, StorageUnreachable):
        return "storage"
    if _is_for_lack_of_room(error):
        return DISK
    if not isinstance(error, OperationalError | InterfaceError):
        return None
    cause = error.__cause__
    if isinstance(cause, sqlite3.Error):
        passing = "database is locked" in str(cause)
    else:
        state = getattr(cause, "pgcode", None)
        passing = state is None or state.startswith(PASSING_STATES)
    return "database" if passing else None


def _is_for_lack_of_room(error: BaseException | None) -> bool:
    """Or arose from one that is: on a full disk, cleaning up often fails too."""
    while error is not None:
        if (
            (isinstance(error, OSError) and error.errno in _NO_ROOM)
            or getattr(error, "sqlite_errorname", "").startswith(_SQLITE_CANNOT_WRITE)
            or getattr(error, "pgcode", None) == _POSTGRESQL_DISK_FULL
        ):
            return True
        error = error.__cause__ or error.__context__
    return False
