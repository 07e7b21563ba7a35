"""Two signs that a running job's process is alive.

A heartbeat in its row can be seen from anywhere, but takes a while to be missed. A locked file in
the data folder can be seen only on that machine, but is released the moment the process dies.
"""

import fcntl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.db import Error, connection
from django.utils import timezone

from crowdscribe.apps.jobs.models import Job
from crowdscribe.apps.jobs.run import Run

HEARTBEAT_SECONDS = 5


def _lock_folder() -> Path:
    folder: Path = settings.DATA_DIR / "running"
    folder.mkdir(exist_ok=True)
    return folder


@contextmanager
def showing_life(run: Run) -> Iterator[None]:
    over = threading.Event()

    def beat() -> None:
        while not over.wait(HEARTBEAT_SECONDS):
            with suppress(Error):  # The next beat tries again, on a new connection.
                run.row_if_current().update(heartbeat_at=timezone.now())
            connection.close()

    draft = _lock_folder() / f"{run.job.pk}-{run.job.attempt}"
    with draft.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        lock = draft.rename(draft.with_suffix(".lock"))
        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            over.set()
        lock.unlink()  # After an error it stays, and tells the next sweep that the job was left.


def is_running_here(job: Job) -> bool:
    """Only right after a look for abandoned jobs does a file that is there mean a held lock."""
    return (_lock_folder() / f"{job.pk}-{job.attempt}.lock").exists()


def abandoned_here() -> Iterator[tuple[int, int]]:
    """The job and attempt of each process that died at work on this data folder."""
    for lock in _lock_folder().glob("*.lock"):
        with suppress(BlockingIOError, FileNotFoundError), lock.open() as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            job_id, attempt = lock.stem.split("-")
            yield int(job_id), int(attempt)
            lock.unlink()
