"""The transcription reliability score of Audhkhasi, Georgiou and Narayanan (2011), section 4.

"Reliability-Weighted Acoustic Model Adaptation Using Crowd Sourced Transcriptions". The arrays
have a row for each answer and a column for each of `Features`, with NaN where one is missing.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from rapidfuzz.distance import Levenshtein

from crowdscribe.fusion.align.ballots import AlignedClip, Ballots, Floats
from crowdscribe.fusion.consensus import Features, Scores
from crowdscribe.fusion.sound.evidence import Evidence, as_heard, current
from crowdscribe.text.metrics.error_rates import error_rate

_NOISE = {None: math.nan, False: 1.0, True: 0.0}
_DIFFICULTY = {None: math.nan, 1: 1.0, 2: 1 / 3, 3: 0.0}
_CONFIDENCE = {None: math.nan, 1: 0.0, 2: 1 / 3, 3: 1.0}
_DECIMALS = 6
_QUESTIONS, _UNSUPERVISED = slice(0, 4), slice(4, 6)

# Nine in ten of the paper's ratios lie within this of 1, too close to matter in a mean. So the
# feature is 1 for a clip's best-fitting text, and falls by a factor of e for each such step below.
_RATIO_STEP = 0.01


@dataclass(frozen=True, slots=True)
class Measured:
    """What is known of each answer of a block before any worker's mean is."""

    features: Floats
    alignment_ratios: Floats
    rover_wers: Floats

    @classmethod
    def of(cls, ballots: Ballots, evidence: Mapping[str, Evidence]) -> Self:
        wers, fits = [], []
        for clip, row in zip(ballots.clips, ballots.majority_rows, strict=True):
            rover = list(filter(None, row))
            wers += [error_rate(Levenshtein.distance(rover, one), len(rover)) for one in clip.words]
            fits += _alignment_scores(clip, rover, current(evidence.get(clip.name), clip.words))
        asked = [
            (_NOISE[it.noise], _DIFFICULTY[it.difficulty], _CONFIDENCE[it.confidence])
            for it in ballots.answers
        ]
        approval = np.array([answer.approval_rate for answer in ballots.answers], float)
        ratios, rescaled = np.array(fits).T
        agreement = np.maximum(0, 1 - np.array(wers))
        return cls(np.column_stack([asked, approval, rescaled, agreement]), ratios, np.array(wers))


@dataclass(frozen=True, slots=True)
class Reliability:
    """The paper's a_q, a_u and a for each answer of a block."""

    measured: Measured
    worker_means: Floats
    questions: Floats
    unsupervised: Floats
    overall: Floats

    @classmethod
    def of(cls, measured: Measured, worker_means: Floats, beta: float) -> Self:
        questions, unsupervised = (
            mean_of_known(np.hstack([measured.features[:, part], worker_means[:, part]]))
            for part in (_QUESTIONS, _UNSUPERVISED)
        )
        mixed = beta * questions + (1 - beta) * unsupervised
        # Rounded as it is shown, so that the shown scores give the same vote, ties included.
        overall = np.where(np.isnan(questions), unsupervised, mixed).round(_DECIMALS)
        return cls(measured, worker_means, questions, unsupervised, overall)

    def scores(self) -> list[Scores]:
        return list(
            map(
                Scores,
                map(Features._make, with_none(self.measured.features)),
                map(Features._make, with_none(self.worker_means)),
                with_none(self.measured.alignment_ratios),
                with_none(self.measured.rover_wers),
                with_none(self.questions),
                with_none(self.unsupervised),
                with_none(self.overall),
            )
        )


def mean_of_known(values: Floats) -> Floats:
    """Each row's mean without its NaNs."""
    with np.errstate(invalid="ignore"):
        means: Floats = np.nansum(values, axis=1) / (~np.isnan(values)).sum(axis=1)
    return means


def with_none(values: Floats) -> list[Any]:
    """Plain rounded floats, with None for NaN."""
    plain = values.round(_DECIMALS).astype(object)
    plain[np.isnan(values)] = None
    return list(plain.tolist())


def _alignment_scores(
    clip: AlignedClip, rover: list[str], evidence: Evidence | None
) -> list[tuple[float, float]]:
    """Each answer's a1, as published and rescaled."""
    if evidence is None or not (reference := evidence.log_likelihoods.get(as_heard(rover))):
        return [(math.nan, math.nan)] * len(clip.words)
    best = max(evidence.log_likelihoods.values())
    fits = [evidence.log_likelihoods.get(as_heard(words)) or math.nan for words in clip.words]
    return [
        (reference / fit, math.exp((fit - best) / abs(reference) / _RATIO_STEP)) for fit in fits
    ]
