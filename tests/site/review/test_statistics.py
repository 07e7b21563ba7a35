import random
import statistics as reference

import pytest
from django.urls import reverse

from crowdscribe.apps.hits.models import Assignment
from crowdscribe.apps.hits.work.assignments import Response, claim, submit
from crowdscribe.apps.review.statistics import reliability_over_time, statistics
from testkit.site import answer, launched, run_jobs, text_clips, transcriber


def test_the_papers_tables_agree_with_a_count_of_the_answers(project, requester):
    chance, clips = random.Random(0), text_clips(project, 40)
    launched(project, clips)
    worker, rows = transcriber(project, "a"), []
    for clip in clips:
        noise, hard = chance.random() < 0.3, chance.randint(1, 3)
        sure, length = chance.choice([4 - hard, 3]), chance.uniform(1, 15)
        work = length * chance.uniform(1, 9)
        given = submit(claim(worker), Response("mots", noise, hard, sure))
        project.clips.filter(pk=clip.pk).update(end=length)
        Assignment.objects.filter(pk=given.pk).update(work_seconds=work)
        rows.append((1 if noise else 2, hard, sure, length, work))
    *responses, lengths, times = zip(*rows, strict=True)
    found = statistics(project)
    assert found.frequencies["noise"] == [responses[0].count(level) / 40 for level in (1, 2)]
    for name, own in zip(["noise", "difficulty", "confidence"], responses, strict=True):
        expected = [reference.correlation(own, other) for other in responses]
        assert found.correlations[name] == pytest.approx(expected)
    assert found.timing_correlation == pytest.approx(reference.correlation(lengths, times))
    certain = [work / length for *_, sure, length, work in rows if sure == 3]
    assert found.time_ratios[3][1] == sum(2 <= ratio < 4 for ratio in certain) / len(certain)
    assert requester.get(reverse("statistics", args=["talks"])).text.count("<circle") == 40


def test_a_worker_who_tires_shows_a_falling_line(project):
    launched(project, text_clips(project, 6))
    workers = [transcriber(project, name) for name in "abc"]
    for number in range(6):
        for worker in workers:
            tired = worker.name == "c" and number >= 3
            answer(worker, "rien" if tired else "le chat dort sur le lit")
    run_jobs()
    numbers, scores = zip(*reliability_over_time(workers[2]), strict=True)
    assert numbers == (1, 2, 3, 4, 5, 6)
    assert min(scores[:3]) > max(scores[3:])
