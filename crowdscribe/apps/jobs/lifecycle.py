"""How a job moves from one status to the next."""

import logging
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.db import Error, connection, transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from crowdscribe.apps.jobs.kinds import HANDLERS, send_on_commit
from crowdscribe.apps.jobs.liveness import showing_life
from crowdscribe.apps.jobs.models import UNFINISHED, Job, Status
from crowdscribe.apps.jobs.outages import DISK, missing_service
from crowdscribe.apps.jobs.run import Interrupted, Run
from crowdscribe.errors import InputError

logger = logging.getLogger(__name__)

MAX_CRASHES = 3
PAUSE_AFTER_CRASH = timedelta(seconds=5)
MAX_OUTAGES = 100
LONGEST_PAUSE = timedelta(minutes=1)
SECONDS_FOR_DATABASE = 60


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
    started = time.monotonic()
    try:
        with showing_life(run):
            record_outcome = _attempt(run)
            _when_the_database_answers(record_outcome)
    except BaseException as error:
        if not isinstance(error, Exception) or missing_service(error) == DISK:
            with suppress(Error):
                put_back(run.row_if_current())
        raise
    logger.info("Job %s ran for %.2f s", run.job, time.monotonic() - started)


def _attempt(run: Run) -> Callable[[], None]:
    """Run the handler. What comes back stores how that went."""
    job, row = run.job, run.row_if_current()
    try:
        result = HANDLERS[job.kind](run, **job.arguments)
    except Interrupted:
        return lambda: None
    except InputError as error:
        return partial(_end, job, row, status=Status.FAILED, error=_without_folders(str(error)))
    except Exception as error:
        service = missing_service(error)
        if service == DISK and settings.JOBS_INLINE:
            raise  # Someone is waiting at a terminal, and can make room.
        if service and job.outages < MAX_OUTAGES:
            logger.warning("Job %s waits for the %s. %r", job, service, error)
            return partial(_wait_for, service, job, row)
        logger.exception("Job %s crashed", job)
        return partial(record_crash, job, row, _in_plain_words(error, service))
    return partial(_end, job, row, status=Status.DONE, result=result)


def _in_plain_words(error: Exception, service: str | None) -> str:
    """Pages show a job's error, so Python's own text stays in the log."""
    if service:
        return "The disk is full." if service == DISK else f"The {service} cannot be reached."
    if isinstance(error, FileNotFoundError | ObjectDoesNotExist):
        return "Something that it needs has been deleted."
    return "Something went wrong on the server, whose log has the details."


def _without_folders(message: str) -> str:
    folders = "|".join(re.escape(str(each)) for each in (settings.DATA_DIR, tempfile.gettempdir()))
    return re.sub(rf"(?<![\w/])({folders})/(\S*/)?", "", message)


def _when_the_database_answers(write: Callable[[], None]) -> None:
    for _ in range(SECONDS_FOR_DATABASE):
        try:
            return write()
        except Error as error:
            if missing_service(error) in (None, DISK):
                raise
            connection.close()
            time.sleep(1)
    return write()


def _wait_for(service: str, job: Job, row: QuerySet[Job]) -> None:
    """An outage is not the job's fault, so it does not count as a crash."""
    outages = job.outages + 1
    row.update(
        status=Status.QUEUED,
        outages=outages,
        activity="Waiting for room on the disk"
        if service == DISK
        else f"Waiting for the {service}",
        sent_at=None,
        due_at=timezone.now() + min(timedelta(seconds=2 * outages), LONGEST_PAUSE),
    )


def put_back(jobs: QuerySet[Job]) -> None:
    """Queue again those that are running. They were told to stop, which is no crash."""
    jobs.filter(status=Status.RUNNING).update(status=Status.QUEUED, sent_at=None)


def record_crash(job: Job, row: QuerySet[Job], cause: str) -> None:
    """Queue the job again after a pause, or stop it if it keeps crashing."""
    crashes = job.crashes + 1
    if crashes >= MAX_CRASHES:
        error = f"Stopped after {crashes} tries. {cause}"
        logger.error("Job %s failed. %s", job, error)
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
                status=Status.QUEUED, crashes=0, outages=0, error="", finished_at=None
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
