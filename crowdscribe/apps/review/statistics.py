"""Section 3 of the reliability paper, for a project: its Table 1, Table 2 and Figure 1."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Count, F

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.hits.counted_answers import BLIND
from crowdscribe.apps.hits.models import COUNTED, Assignment, Transcriber
from crowdscribe.apps.review.queue import answers_of
from crowdscribe.fusion.consensus import Consensus as Fused

QUESTIONS = ["noise", "difficulty", "confidence"]
RATIO_EDGES = [0, 2, 4, 6, 8, 10, 15, 20, 30]
NEWEST_TIMED = 5000
SAMPLED_ANSWERS = 200
PERIODS = 10


@dataclass(frozen=True)
class Statistics:
    """As in the paper, a response is 1 to 3; for noise, 1 is yes and 2 is no."""

    responses: dict[str, int]  # how many answered each question
    frequencies: dict[str, list[float]]  # Table 1
    correlations: dict[str, list[float | None]]  # Table 2, with None where one never varies
    time_ratios: dict[int, list[float]]  # Figure 1: by confidence, the share in each bin
    timings: list[tuple[float, float]]  # the newest answers' clip length and work time
    timing_correlation: float | None


def correlation(xs: list[float], ys: list[float], counts: list[int] | None = None) -> float | None:
    if len(set(xs)) < 2 or len(set(ys)) < 2:
        return None
    matrix = np.cov(xs, ys, fweights=counts)
    return float(matrix[0, 1] / np.sqrt(matrix[0, 0] * matrix[1, 1]))


def statistics(project: Project) -> Statistics:
    answers = answers_of(project).filter(status__in=COUNTED)
    by_index = answers.values_list("batch", "status", *QUESTIONS).annotate(answers=Count("*"))
    tallies = [
        ({"noise": {True: 1, False: 2}.get(noise), "difficulty": hard, "confidence": sure}, count)
        for *_, noise, hard, sure, count in by_index
    ]

    def counted(question: str, levels: list[int]) -> int:
        return sum(count for given, count in tallies if given[question] in levels)

    def between(first: str, second: str) -> float | None:
        both = [(x, y, n) for given, n in tallies if (x := given[first]) and (y := given[second])]
        return correlation([x for x, *_ in both], [y for _, y, _ in both], [n for *_, n in both])

    responses = {question: counted(question, [1, 2, 3]) for question in QUESTIONS}
    # Asked for those that count, SQLite would find them all by their status and sort them.
    by_age = answers_of(project).exclude(status__in=sorted(set(Assignment.Status) - set(COUNTED)))
    by_age = by_age.filter(BLIND, work_seconds__isnull=False).order_by("-pk")
    # With a join, PostgreSQL would read every clip to find these.
    newest = by_age.values_list("clip", "work_seconds", "confidence")[:NEWEST_TIMED]
    clips = Clip.objects.filter(pk__in={clip for clip, *_ in newest})
    lengths = dict(clips.values_list("pk", F("end") - F("start")))
    timed = [
        (lengths[clip], work or 0, sure) for clip, work, sure in newest if lengths.get(clip, 0) > 0
    ]
    return Statistics(
        responses=responses,
        frequencies={
            question: [
                counted(question, [level]) / total
                for level in ([1, 2] if question == "noise" else [1, 2, 3])
            ]
            for question, total in responses.items()
            if total
        },
        correlations={one: [between(one, other) for other in QUESTIONS] for one in QUESTIONS},
        time_ratios={
            level: _histogram(ratios)
            for level in (1, 2, 3)
            if (ratios := [work / length for length, work, sure in timed if sure == level])
        },
        timings=[(length, work) for length, work, _ in timed],
        timing_correlation=correlation([row[0] for row in timed], [row[1] for row in timed]),
    )


def _histogram(ratios: list[float]) -> list[float]:
    counts, _ = np.histogram(ratios, [*RATIO_EDGES, np.inf])
    return list((counts / len(ratios)).tolist())


def reliability_over_time(transcriber: Transcriber) -> list[tuple[int, float]]:
    """For each of up to ten stretches of answers: the last one's number, and their mean."""
    answers = transcriber.assignments.filter(BLIND, status__in=COUNTED, hit__isnull=False)
    clip_ids = list(answers.order_by("submitted_at", "pk").values_list("clip", flat=True))
    sample = list(enumerate(clip_ids, start=1))[:: len(clip_ids) // SAMPLED_ANSWERS + 1]
    stored = Consensus.objects.filter(pk__in=[clip_id for _, clip_id in sample]).in_bulk()
    scored = [
        (number, score)
        for number, clip_id in sample
        if clip_id in stored
        and (score := _reliability(stored[clip_id].whole(), transcriber.name)) is not None
    ]
    stretches = np.array_split(np.array(scored), min(PERIODS, len(scored))) if scored else []
    return [(int(part[-1, 0]), float(part[:, 1].mean())) for part in stretches]


def _reliability(fused: Fused, worker: str) -> float | None:
    return (
        fused.scores[fused.workers.index(worker)].reliability if worker in fused.workers else None
    )
