"""How a job moves from one status to the next."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django.db import DatabaseError, connection, transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from crowdscribe.errors import InputError
from crowdscribe.jobs.kinds import HANDLERS, send_on_commit
from crowdscribe.jobs.models import UNFINISHED, Job, Status
from crowdscribe.jobs.run import Interrupted, Run

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 5
MAX_CRASHES = 3
PAUSE_AFTER_CRASH = timedelta(seconds=5)


def claim(job_id: int) -> Run | None:
    now = timezone.now()
    with transaction.atomic():
        # One conditional UPDATE: of the workers that get this id, only one changes the row.
        won = Job.objects.filter(pk=job_id, status=Status.QUEUED).update(
            status=Status.RUNNING,
            attempt=F("attempt") + 1,
            heartbeat_at=now,
            started_at=Coalesce("started_at", now),
        )
        return Run(Job.objects.select_related("project").get(pk=job_id)) if won else None


def execute(job_id: int) -> None:
    run = claim(job_id)
    if run is None:
        return
    row = run.row_if_current()
    try:
        with _heartbeat(run):
            result = HANDLERS[run.job.kind](run, **run.job.arguments)
    except Interrupted:
        pass
    except InputError as error:
        _end(run.job, row, status=Status.FAILED, error=str(error))
    except Exception as error:
        logger.exception("Job %s crashed", run.job)
        record_crash(run.job, row, f"{type(error).__name__}: {error}")
    else:
        _end(run.job, row, status=Status.DONE, result=result)


def record_crash(job: Job, row: QuerySet[Job], cause: str) -> None:
    """Queue the job again after a pause, or stop it if it keeps crashing."""
    crashes = job.crashes + 1
    if crashes >= MAX_CRASHES:
        error = f"Stopped after {crashes} tries. {cause}"
        _end(job, row, status=Status.FAILED, crashes=crashes, error=error)
    else:
        due_at = timezone.now() + PAUSE_AFTER_CRASH * crashes
        row.update(status=Status.QUEUED, crashes=crashes, sent_at=None, due_at=due_at)


def wake_finished_parents(parents: QuerySet[Job]) -> None:
    busy = Exists(Job.objects.filter(parent=OuterRef("pk"), status__in=UNFINISHED))
    for parent in parents.filter(~busy, status=Status.WAITING).only("queue"):
        with transaction.atomic():
            woken = Job.objects.filter(pk=parent.pk, status=Status.WAITING).update(
                status=Status.QUEUED, progress=F("progress_after_children")
            )
            if woken:
                send_on_commit(parent)


@transaction.atomic
def cancel(job: Job) -> None:
    for level in _levels(job):
        level.filter(status__in=UNFINISHED).update(
            status=Status.CANCELLED, finished_at=timezone.now()
        )


@transaction.atomic
def retry(job: Job) -> None:
    """Go on with a failed or cancelled job. The parts that finished are kept."""
    for level in _levels(job):
        for stopped in level.filter(status__in=[Status.FAILED, Status.CANCELLED]).only("queue"):
            Job.objects.filter(pk=stopped.pk).update(
                status=Status.QUEUED, crashes=0, error="", finished_at=None
            )
            send_on_commit(stopped)


def _levels(job: Job) -> Iterator[QuerySet[Job]]:
    """The job, then its children, then theirs."""
    level = Job.objects.filter(pk=job.pk)
    while level.exists():
        yield level
        level = Job.objects.filter(parent__in=level)


def _end(job: Job, row: QuerySet[Job], **outcome: Any) -> None:
    if row.update(finished_at=timezone.now(), **outcome) and job.parent_id:
        # After our own commit, so that the last of two siblings to end always sees the other.
        wake_finished_parents(Job.objects.filter(pk=job.parent_id))


@contextmanager
def _heartbeat(run: Run) -> Iterator[None]:
    over = threading.Event()

    def beat() -> None:
        while not over.wait(HEARTBEAT_SECONDS):
            with suppress(DatabaseError):  # The next beat tries again, on a new connection.
                run.row_if_current().update(heartbeat_at=timezone.now())
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        over.set()
