"""A project's corpus WER by each way of transcribing it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from benchmarks.fusion.drafts.projects import Project
from crowdscribe import score
from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.consensus import Consensus
from crowdscribe.fusion.pipeline import Pipeline
from crowdscribe.fusion.ranking.chances import Rankers
from crowdscribe.fusion.settings import Settings
from crowdscribe.text.equivalence.respelling import as_spelled_in
from crowdscribe.text.metrics.error_rates import compare
from testkit.calibration import expected_calibration_error


class Outcome(NamedTuple):
    wer: float  # in percent
    calibration_error: float  # of the words


def machine_wer(project: Project) -> float:
    return score(project.gold, {clip: one.draft.text for clip, one in project.drafts.items()}).wer


def crowd_wer(project: Project, answers: list[Answer], draft_as_worker: bool = False) -> float:
    if draft_as_worker:
        drafts = (Answer(clip, "machine", one.draft.text) for clip, one in project.drafts.items())
        answers = [*answers, *drafts]
    summaries = Pipeline(answers, Settings()).summaries()
    return score(project.gold, {one.clip: one.text for one in summaries}).wer


def fused(
    project: Project, answers: list[Answer], rankers: Rankers, budget: float | None = None
) -> dict[str, Consensus]:
    pipeline = Pipeline(answers, Settings(), drafts=project.drafts, budget=budget, rankers=rankers)
    return pipeline.consensuses()


def outcome(gold: Mapping[str, str], consensuses: Mapping[str, Consensus]) -> Outcome:
    claims, hits = [], []
    for clip, consensus in consensuses.items():
        words = [word.text for word in consensus.words]
        pairs = compare(as_spelled_in(words, gold[clip].split(), consensus.language), words).pairs
        hits += [said == heard for said, heard in pairs if heard]
        claims += [word.confidence for word in consensus.words]
    texts = {clip: one.text for clip, one in consensuses.items()}
    return Outcome(
        score(gold, texts, next(iter(consensuses.values())).language).wer,
        expected_calibration_error(np.array(claims), np.array(hits, float)),
    )
