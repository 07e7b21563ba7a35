from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from crowdscribe.apps.hits.models import Assignment, Hit
from crowdscribe.apps.hits.work.assignments import claim, expire_claims, hold_next, skip, submit
from crowdscribe.apps.jobs.models import Job
from testkit.site import (
    answer,
    counters,
    in_threads,
    launched,
    response,
    run_out,
    text_clips,
    transcriber,
)


def test_nobody_gets_a_clip_twice(project):
    launched(project, text_clips(project, 2))
    worker = transcriber(project, "a")
    assert answer(worker).clip != answer(worker).clip
    assert claim(worker) is None


def test_a_claim_holds_its_place_until_it_expires(project):
    launched(project, text_clips(project, 1), each=1)
    first, second = transcriber(project, "a"), transcriber(project, "b")
    held = claim(first)
    assert claim(first) == held
    assert claim(second) is None
    run_out(held)
    assert claim(second).clip == held.clip


def test_a_late_answer_counts_if_there_is_room_and_is_surplus_if_not(project):
    launched(project, text_clips(project, 1), each=1)
    slow, slower = transcriber(project, "a"), transcriber(project, "b")
    first = claim(slow)
    run_out(first)
    second = claim(slower)
    run_out(second)
    expire_claims()
    assert submit(first, response()).status == "submitted"
    late = submit(second, response("late words"))
    assert (late.status, late.text) == ("surplus", "late words")
    assert Hit.objects.values_list("answered", "places").get() == (1, 0)


def test_an_expired_clip_comes_back_only_after_the_others(project):
    first, second = text_clips(project, 2)
    launched(project, [first, second])
    worker = transcriber(project, "a")
    run_out(claim(worker))
    assert [answer(worker).clip, answer(worker).clip] == [second, first]
    assert worker.assignments.count() == 2


def test_work_time_runs_from_the_claim_on_the_servers_clock(project):
    launched(project, text_clips(project, 1))
    held = claim(transcriber(project, "a"))
    Assignment.objects.update(claimed_at=timezone.now() - timedelta(seconds=90))
    assert 90 <= submit(held, response()).work_seconds < 120


@pytest.mark.django_db(transaction=True)
def test_a_rush_of_transcribers_gives_each_hit_exactly_its_answers(project):
    launched(project, text_clips(project, 10))
    workers = [transcriber(project, f"w{n}") for n in range(8)]

    def work_until_none_is_left(worker):
        while held := claim(worker):
            submit(held, response())

    in_threads(work_until_none_is_left, workers * 2)  # Each has two tabs open.
    per_clip = Counter(Assignment.objects.values_list("clip", "status"))
    assert list(per_clip.values()) == [3] * 10
    assert set(Hit.objects.values_list("answered", "places")) == {(3, 0)}
    assert Job.objects.filter(kind="reliability.fuse_hit").count() == 10


@pytest.mark.django_db(transaction=True)
def test_a_double_submit_counts_once(project):
    launched(project, text_clips(project, 1))
    held = claim(transcriber(project, "a"))
    in_threads(lambda text: submit(held, response(text)), ["one", "two", "three", "four"])
    assert Hit.objects.get().answered == 1


def test_the_next_clip_is_held_but_its_clock_starts_when_it_opens(project):
    launched(project, text_clips(project, 3), each=1)
    worker = transcriber(project, "a")
    current = claim(worker)
    following = hold_next(current)
    assert hold_next(current) == following
    assert hold_next(following) is None
    assert claim(worker) == current
    submitted_at = submit(current, response()).submitted_at
    opened = claim(worker)
    assert opened == following
    assert opened.claimed_at >= submitted_at


def test_a_skipped_clip_goes_to_others_and_never_comes_back(project):
    launched(project, text_clips(project, 1), each=1)
    worker = transcriber(project, "a")
    held = claim(worker)
    skip(held)
    skip(held)
    assert claim(worker) is None
    assert submit(held, response()).status == "skipped"
    assert counters() == [(1, 1, 0)]


def test_a_tab_left_open_overnight_counts_as_the_time_limit(project):
    launched(project, text_clips(project, 1), time_limit_minutes=10)
    held = claim(transcriber(project, "a"))
    Assignment.objects.update(claimed_at=timezone.now() - timedelta(hours=14))
    assert submit(held, response()).work_seconds == 600
