"""Declaring a kind of job, and queueing one."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec

from celery import current_app
from django.conf import settings
from django.db import transaction
from django.utils import timezone
from kombu.exceptions import OperationalError

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.jobs.cache import content_key
from crowdscribe.apps.jobs.models import Job, Queue, Status

if TYPE_CHECKING:
    from crowdscribe.apps.jobs.run import Run

logger = logging.getLogger(__name__)

TASK_NAME = "crowdscribe.run_job"

Arguments = ParamSpec("Arguments")
HANDLERS: dict[str, Callable[..., Any]] = {}


@dataclass(frozen=True)
class Call:
    """A kind of job with its arguments, which are JSON."""

    kind: str
    queue: Queue
    arguments: dict[str, Any]

    @property
    def key(self) -> str:
        return content_key(self.kind, self.arguments)

    def row(self, project: Project, **fields: Any) -> Job:
        call = {"kind": self.kind, "queue": self.queue, "arguments": self.arguments}
        return Job(project=project, key=self.key, **call, **fields)

    @transaction.atomic(savepoint=False)
    def enqueue(self, project: Project, delay: timedelta = timedelta()) -> Job:
        """Queue the call, unless the same one is already queued and so will see our changes."""
        due_at = timezone.now() + delay
        twins = project.jobs.filter(key=self.key, status=Status.QUEUED, parent=None)
        # The lock keeps a worker from starting the twin before our transaction commits.
        job = twins.select_for_update().first() or self.row(project, due_at=due_at)
        job.due_at = min(job.due_at, due_at)
        job.save()
        if not delay:
            send_on_commit(job)
        return job


@dataclass(frozen=True)
class JobKind(Generic[Arguments]):
    """Calling it with its handler's arguments describes a job."""

    name: str
    queue: Queue

    def __call__(self, *unnamed: Arguments.args, **arguments: Arguments.kwargs) -> Call:
        if unnamed:
            raise TypeError(f"{self.name} stores its arguments by name")
        return Call(self.name, self.queue, arguments)


def job_kind(
    name: str, queue: Queue
) -> Callable[[Callable[Concatenate["Run", Arguments], Any]], JobKind[Arguments]]:
    """Register `handler(run, **arguments)`.

    A handler may run more than once, and even twice at a time, so it must be safe to repeat.
    The name is stored in job rows, and so must outlive a release.
    """

    def register(handler: Callable[Concatenate["Run", Arguments], Any]) -> JobKind[Arguments]:
        HANDLERS[name] = handler
        return JobKind(name, queue)

    return register


def send_on_commit(job: Job) -> None:
    if not settings.JOBS_INLINE:
        Job.objects.filter(pk=job.pk).update(sent_at=timezone.now())
        # Robust, as the caller's work is stored by then and must not be reported as failed.
        transaction.on_commit(lambda: _send(job.pk, job.queue), robust=True)


def _send(job_id: int, queue: str) -> None:
    try:
        current_app.send_task(TASK_NAME, [job_id], queue=queue, retry=False)
    except (OperationalError, OSError) as error:
        logger.warning("Job %s waits for the scheduler to send it again: %s", job_id, error)
        Job.objects.filter(pk=job_id, status=Status.QUEUED).update(sent_at=None)
