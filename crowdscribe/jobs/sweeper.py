"""Finds the jobs that a dead worker or a lost message left behind."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from crowdscribe.jobs.kinds import send_on_commit
from crowdscribe.jobs.lifecycle import record_crash, wake_finished_parents
from crowdscribe.jobs.models import Job, Status

DEAD_AFTER = timedelta(seconds=45)
LOST_AFTER = timedelta(seconds=20)
SENT_PER_SWEEP = 100


def sweep() -> None:
    now = timezone.now()
    running = Job.objects.filter(status=Status.RUNNING)
    silent = running.filter(heartbeat_at__lt=now - DEAD_AFTER)
    for job in silent:
        cause = "Its worker stopped answering: it was ended, or ran out of memory."
        record_crash(job, silent.filter(pk=job.pk, attempt=job.attempt), cause)
    wake_finished_parents(Job.objects.all())
    # In a queue that is being worked on, an old message is more likely waiting than lost.
    lost = Q(sent_at__lt=now - LOST_AFTER) & ~Q(queue__in=running.values("queue"))
    unsent = Job.objects.filter(Q(sent_at=None) | lost, status=Status.QUEUED, due_at__lte=now)
    for job in unsent.only("queue").order_by("pk")[:SENT_PER_SWEEP]:
        send_on_commit(job)
