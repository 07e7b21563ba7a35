"""Runs jobs in this process, for commands that have no broker."""

import time
from collections.abc import Callable

from django.db.models import Q
from django.utils import timezone

from crowdscribe.apps.jobs.lifecycle import execute
from crowdscribe.apps.jobs.models import Job, Status
from crowdscribe.apps.jobs.sweeper import sweep
from crowdscribe.errors import InputError


def run_to_end(job: Job, show: Callable[[Job], None]) -> None:
    """Work on a job and its descendants. A running site's workers may take some of them."""
    family = Q(pk=job.pk) | Q(parent=job) | Q(parent__parent=job)
    ready = Job.objects.filter(family, status=Status.QUEUED).values_list("pk", flat=True)
    while job.unfinished:
        show(job)
        if next_id := ready.filter(due_at__lte=timezone.now()).order_by("pk").first():
            execute(next_id)
        else:
            time.sleep(0.5)
            sweep()
        job.refresh_from_db()
    if job.stopped:
        raise InputError(job.error or "the job was cancelled")
