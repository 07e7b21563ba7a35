"""Finds the jobs that a dead worker or a lost message left behind."""

from datetime import timedelta

from django.db.models import Max, Q
from django.utils import timezone

from crowdscribe.apps.jobs.kinds import send_on_commit
from crowdscribe.apps.jobs.lifecycle import put_back, record_crash, wake_finished_parents
from crowdscribe.apps.jobs.liveness import abandoned_here, is_running_here
from crowdscribe.apps.jobs.models import Job, Queue, Status

DEAD_AFTER = timedelta(seconds=45)
LOST_AFTER = timedelta(seconds=20)
SENT_PER_SWEEP = 100
FORGOTTEN_AFTER = timedelta(days=7)


def sweep() -> None:
    sweep_this_machine()
    silent = Q(heartbeat_at__lt=timezone.now() - DEAD_AFTER)
    for job in Job.objects.filter(silent, status=Status.RUNNING).only("attempt"):
        if not is_running_here(job):  # On SQLite, a long transaction holds up every heartbeat.
            _give_up_on(silent & Q(pk=job.pk))
    wake_finished_parents(Job.objects.all())
    _send_unsent()


def sweep_this_machine() -> None:
    for job_id, attempt in abandoned_here():
        _give_up_on(Q(pk=job_id, attempt=attempt))


def put_back_stopped_here() -> None:
    """For whoever has just ended this machine's workers on purpose."""
    for job_id, attempt in abandoned_here():
        put_back(Job.objects.filter(pk=job_id, attempt=attempt))


def forget_old_short_jobs() -> None:
    """There is one for every HIT, and nothing reads it once it is done."""
    done = Job.objects.filter(status=Status.DONE, queue=Queue.SHORT, parent=None)
    done.filter(finished_at__lt=timezone.now() - FORGOTTEN_AFTER).only("pk").delete()


def _give_up_on(dead: Q) -> None:
    jobs = Job.objects.filter(dead, status=Status.RUNNING)
    for job in jobs:
        cause = "Its worker stopped answering: it was ended, or ran out of memory."
        record_crash(job, jobs.filter(pk=job.pk, attempt=job.attempt), cause)


def _send_unsent() -> None:
    now = timezone.now()
    lost = Q(sent_at__lt=now - LOST_AFTER)
    # In a queue that is being worked on, a message is only waiting until a later one overtakes it.
    busy = Job.objects.filter(status=Status.RUNNING).values_list("queue")
    for queue, reached in busy.annotate(Max("sent_at")):
        lost &= ~Q(queue=queue) | Q(sent_at__lt=(reached or now) - LOST_AFTER)
    unsent = Job.objects.filter(Q(sent_at=None) | lost, status=Status.QUEUED, due_at__lte=now)
    for job in unsent.only("queue").order_by("pk")[:SENT_PER_SWEEP]:
        send_on_commit(job)
