"""The Celery broker of a site with no Redis: a folder for each queue, a file for each message.

kombu's own filesystem transport writes its files in place, so that a reader can get half of one.
"""

import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from django.conf import settings
from kombu.transport import virtual
from kombu.utils import json

POLLING_SECONDS = 0.1


def _folder(queue: str) -> Path:
    folder: Path = settings.DATA_DIR / "broker" / queue
    folder.mkdir(parents=True, exist_ok=True)
    return folder


class Channel(virtual.Channel):
    def _put(self, queue: str, message: Any, **_: Any) -> None:
        draft = _folder(queue) / f"{time.time_ns()}-{uuid.uuid4().hex}"
        draft.write_text(json.dumps(message))
        draft.rename(draft.with_suffix(".json"))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for path in sorted(_folder(queue).glob("*.json")):
            try:
                content = path.read_text()
                path.unlink()
                return json.loads(content)
            except (FileNotFoundError, ValueError):
                continue  # Another worker took it, or a power cut emptied it.
        raise Empty


class Transport(virtual.Transport):
    Channel = Channel
    polling_interval = POLLING_SECONDS
    driver_type = driver_name = "folder"

    def drain_events(self, connection: Any, timeout: float | None = None, **_: Any) -> None:
        # A worker acknowledges messages, and so makes room for more, only between these calls.
        super().drain_events(connection, timeout=POLLING_SECONDS)
