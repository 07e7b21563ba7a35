"""What a handler holds while it runs: progress, guarded writes and child jobs."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from crowdscribe.apps.jobs.kinds import Call, send_on_commit
from crowdscribe.apps.jobs.models import Job, Status
from crowdscribe.errors import InputError

SECONDS_BETWEEN_REPORTS = 0.5


class Interrupted(Exception):
    """This attempt is over: it waits, was cancelled, or was given to another."""


class Run:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.project = job.project
        self._reported_at = 0.0

    def row_if_current(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, status=Status.RUNNING)

    def update(self, **fields: Any) -> None:
        if not self.row_if_current().update(heartbeat_at=timezone.now(), **fields):
            raise Interrupted

    def report(self, share_done: float, activity: str = "") -> None:
        """Show progress. This is also where a cancelled job stops."""
        if time.monotonic() - self._reported_at >= SECONDS_BETWEEN_REPORTS:
            self._reported_at = time.monotonic()
            self.update(progress=share_done, activity=activity)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that only the job's current attempt can enter."""
        with transaction.atomic():
            self.update()
            yield

    def give_way(self, share_done: float) -> NoReturn:
        """Go to the back of the queue. The handler then runs again from its top."""
        with transaction.atomic():
            self.update(status=Status.QUEUED, progress=share_done, crashes=0, outages=0)
            send_on_commit(self.job)
        raise Interrupted

    def gather(
        self, calls: Sequence[Call], activity: str = "", span: tuple[float, float] = (0, 1)
    ) -> list[Any]:
        """The results of these child jobs, in order. `span` is their part of our progress.

        Until they have all ended, this gives the worker back. The handler then runs again from
        its top, where earlier calls of `gather` return at once.
        """
        children = {child.key: child for child in self.job.children.defer("arguments")}
        wanted = {call.key: call for call in calls}
        known = [children[key] for key in wanted if key in children]
        for child in children.values():
            if child.stopped:
                raise InputError(child.error or "A part of this job was cancelled.")
        if len(known) == len(wanted) and not any(child.unfinished for child in known):
            return [children[call.key].result for call in calls]
        with self.writing():
            now = timezone.now()
            for key, call in wanted.items():
                if key not in children:
                    child = call.row(self.project, parent=self.job, due_at=now)
                    child.save()
                    send_on_commit(child)
            self.update(
                status=Status.WAITING,
                activity=activity,
                progress=span[0],
                progress_after_children=span[1],
                awaited_since=min((child.due_at for child in known), default=now),
            )
        raise Interrupted
