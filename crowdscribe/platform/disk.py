"""Whether this process can still store things."""

import shutil
import tempfile

from django.conf import settings
from django.db import connection

from crowdscribe.platform.shared_moment import SharedMoment

LEAST_ROOM = 1024**2  # bytes
REFUSAL_COUNTS_FOR = 30  # seconds

_last_refusal = SharedMoment()


def free_bytes() -> int:
    return shutil.disk_usage(settings.DATA_DIR).free


def has_room() -> bool:
    """In the data folder. A quota or a read-only mount shows only when something is written."""
    try:
        with tempfile.TemporaryFile(dir=settings.DATA_DIR, buffering=0) as probe:
            probe.write(b"\0")
        return free_bytes() >= LEAST_ROOM
    except OSError:
        return False


def note_refused_write() -> None:
    """The only sign of a database server's own full disk."""
    _last_refusal.note()


def takes_answers() -> bool:
    if _last_refusal.is_within(REFUSAL_COUNTS_FOR):
        return False
    return connection.vendor != "sqlite" or has_room()
