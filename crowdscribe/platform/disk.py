"""Whether this process can still store things."""

import math
import shutil
import tempfile
import time

from django.conf import settings
from django.db import connection

LEAST_ROOM = 1024**2  # bytes
REFUSAL_COUNTS_FOR = 30  # seconds

_refused_at = -math.inf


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
    global _refused_at
    _refused_at = time.monotonic()


def takes_answers() -> bool:
    if time.monotonic() - _refused_at < REFUSAL_COUNTS_FOR:
        return False
    return connection.vendor != "sqlite" or has_room()
