import errno
from datetime import timedelta

import pytest
from django.db import DatabaseError, OperationalError, connection
from django.utils import timezone

from crowdscribe.apps.jobs import kinds, lifecycle
from crowdscribe.apps.jobs.inline import run_to_end
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.liveness import showing_life
from crowdscribe.apps.jobs.models import Job, Queue, Status
from crowdscribe.apps.jobs.outages import StorageUnreachable, missing_service
from crowdscribe.apps.jobs.run import Interrupted
from crowdscribe.apps.jobs.sweeper import put_back_stopped_here, sweep
from crowdscribe.errors import InputError
from testkit.site import queued, run_jobs

calls = []
broken = set()
outages = []


@job_kind("test.square", Queue.BULK)
def square(run, number):
    calls.append(number)
    if outages:
        raise outages.pop()
    if number in broken:
        raise RuntimeError("the disk is on fire")
    if number < 0:
        raise InputError("no negatives")
    return number**2


@job_kind("test.fourth_powers", Queue.LONG)
def fourth_powers(run, numbers):
    squares = run.gather([square(number=n) for n in numbers], "Squaring", (0, 0.5))
    return run.gather([square(number=n) for n in squares], "Again", (0.5, 1))


@pytest.fixture(autouse=True)
def forget():
    calls.clear()
    broken.clear()


@pytest.fixture
def sent(settings, monkeypatch):
    settings.JOBS_INLINE = False
    messages = []
    monkeypatch.setattr(kinds, "_send", lambda job_id, queue: messages.append(job_id))
    return messages


def age(job, **fields):
    Job.objects.filter(pk=job.pk).update(
        **{name: timezone.now() - timedelta(seconds=seconds) for name, seconds in fields.items()}
    )


def finished(job):
    run_jobs()
    return Job.objects.get(pk=job.pk)


def test_a_message_delivered_twice_runs_the_job_once(project):
    job = square(number=3).enqueue(project)
    lifecycle.execute(job.pk)
    lifecycle.execute(job.pk)
    assert calls == [3]


def test_a_parent_gets_its_childrens_results_in_order_and_runs_each_once(project):
    assert finished(fourth_powers(numbers=[3, 2, 3]).enqueue(project)).result == [81, 16, 81]
    assert calls == [3, 2, 9, 4]


def test_progress_follows_the_children_of_the_current_step(project):
    job = fourth_powers(numbers=[2, 3]).enqueue(project)
    shares = []
    while next_job := queued().first():
        lifecycle.execute(next_job.pk)
        shares.append(Job.objects.get(pk=job.pk).share_done())
    assert shares == [0, 0.25, 0.5, 0.5, 0.75, 1, 1]


def test_the_same_call_is_queued_once_but_again_after_it_starts(project):
    job = square(number=2).enqueue(project)
    assert square(number=2).enqueue(project) == job
    lifecycle.claim(job.pk)
    assert square(number=2).enqueue(project) != job


def test_a_swept_attempt_can_no_longer_write(project):
    job = square(number=2).enqueue(project)
    zombie = lifecycle.claim(job.pk)
    age(job, heartbeat_at=300)
    sweep()
    current = lifecycle.claim(job.pk)
    with pytest.raises(Interrupted), zombie.writing():
        pass
    with current.writing():
        assert current.job.attempt == 2


def test_a_job_with_a_recent_heartbeat_is_left_alone(project):
    job = square(number=2).enqueue(project)
    lifecycle.claim(job.pk)
    sweep()
    assert Job.objects.get().status == Status.RUNNING


def test_the_id_is_sent_only_on_commit_and_again_when_the_message_is_lost(
    project, sent, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        job = square(number=2).enqueue(project)
        sweep()
        assert sent == []
    assert sent == [job.pk]
    age(job, sent_at=300)
    with django_capture_on_commit_callbacks(execute=True):
        sweep()
    assert sent == [job.pk, job.pk]


def test_a_delayed_job_is_sent_when_it_is_due(project, sent, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        job = square(number=2).enqueue(project, timedelta(minutes=1))
        sweep()
    assert sent == []
    age(job, due_at=1)
    with django_capture_on_commit_callbacks(execute=True):
        sweep()
    assert sent == [job.pk]


def test_a_job_that_keeps_crashing_stops_and_a_retry_keeps_finished_parts(project):
    broken.add(3)
    job = finished(fourth_powers(numbers=[2, 3]).enqueue(project))
    assert job.status == Status.FAILED
    assert job.error.startswith("Stopped after 3 tries. Something went wrong on the server")
    assert "fire" not in job.error
    broken.clear()
    lifecycle.retry(job)
    assert finished(job).result == [16, 81]
    assert calls.count(2) == 1


def test_bad_input_fails_at_once_with_its_message(project):
    with pytest.raises(InputError, match="no negatives"):
        run_to_end(fourth_powers(numbers=[-1]).enqueue(project), lambda job: None)
    assert calls == [-1]


def test_cancelling_stops_the_children_and_resuming_finishes(project):
    job = fourth_powers(numbers=[2, 3]).enqueue(project)
    lifecycle.execute(job.pk)
    lifecycle.cancel(job)
    assert finished(job).status == Status.CANCELLED
    assert calls == []
    lifecycle.retry(job)
    assert finished(job).result == [16, 81]


def test_a_parent_whose_waking_was_lost_is_woken_by_the_sweeper(project):
    job = fourth_powers(numbers=[1]).enqueue(project)
    lifecycle.execute(job.pk)
    job.children.update(status=Status.DONE, result=1)
    sweep()
    assert finished(job).result == [1]


def test_an_outage_is_waited_out_and_is_no_crash(project):
    outages.extend([StorageUnreachable("away"), OperationalError("away")] * 3)
    job = finished(square(number=2).enqueue(project))
    assert (job.result, job.crashes, job.outages) == (4, 0, 6)


def test_a_fault_in_a_query_is_a_crash_and_no_outage(db):
    with pytest.raises(DatabaseError) as caught, connection.cursor() as cursor:
        cursor.execute("SELECT * FROM no_such_table")
    assert missing_service(caught.value) is None


def test_a_process_that_died_on_this_machine_is_noticed_at_once(project):
    outages.append(KeyboardInterrupt())
    job = square(number=2).enqueue(project)
    with pytest.raises(KeyboardInterrupt):
        lifecycle.execute(job.pk)
    sweep()
    assert Job.objects.get().status == Status.QUEUED


def test_a_process_that_lives_on_this_machine_is_left_alone_without_a_heartbeat(project):
    job = square(number=2).enqueue(project)
    with showing_life(lifecycle.claim(job.pk)):
        age(job, heartbeat_at=300)
        sweep()
    assert Job.objects.get().status == Status.RUNNING


@pytest.mark.parametrize(("running_sent", "lost"), [(400, False), (100, True)])
def test_in_a_busy_queue_only_an_overtaken_message_is_sent_again(
    project, sent, django_capture_on_commit_callbacks, running_sent, lost
):
    waiting, running = (square(number=number).enqueue(project) for number in (2, 3))
    lifecycle.claim(running.pk)
    age(waiting, sent_at=300)
    age(running, sent_at=running_sent)
    with django_capture_on_commit_callbacks(execute=True):
        sweep()
    assert sent == [waiting.pk] * lost


@pytest.mark.parametrize("stop", [KeyboardInterrupt, SystemExit])
def test_a_job_that_is_told_to_stop_has_not_crashed(project, stop):
    job = square(number=3).enqueue(project)
    for _ in range(lifecycle.MAX_CRASHES):
        outages.append(stop())
        with pytest.raises(stop):
            lifecycle.execute(job.pk)
        sweep()
    run_jobs()
    job.refresh_from_db()
    assert (job.result, job.crashes) == (9, 0)


def test_a_job_that_the_launcher_had_to_kill_has_not_crashed(project):
    job = square(number=3).enqueue(project)
    with pytest.raises(SystemExit), showing_life(lifecycle.claim(job.pk)):
        raise SystemExit
    put_back_stopped_here()
    sweep()
    job.refresh_from_db()
    assert (job.status, job.crashes) == (Status.QUEUED, 0)


def test_a_job_waits_for_room_on_the_disk_and_a_command_does_not(project, settings, sent):
    job = square(number=3).enqueue(project)
    outages.append(OSError(errno.ENOSPC, "No space left on device"))
    lifecycle.execute(job.pk)
    job.refresh_from_db()
    assert (job.activity, job.crashes) == ("Waiting for room on the disk", 0)
    settings.JOBS_INLINE = True
    outages.append(OSError(errno.ENOSPC, "No space left on device"))
    with pytest.raises(OSError, match="No space"):
        lifecycle.execute(job.pk)


def test_a_jobs_error_names_no_folder_of_the_server(project, settings):
    path = settings.DATA_DIR / "files" / "talk.wav"
    missing, damaged = square(number=1).enqueue(project), square(number=2).enqueue(project)
    outages.extend([InputError(f"{path}: it is damaged"), *[FileNotFoundError(path)] * 3])
    run_jobs()
    assert [Job.objects.get(pk=job.pk).error for job in (missing, damaged)] == [
        "Stopped after 3 tries. Something that it needs has been deleted.",
        "talk.wav: it is damaged",
    ]
