"""Whether confidences mean what they say."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from crowdscribe.fusion.align.ballots import Floats
from crowdscribe.fusion.verdict import Verdict
from crowdscribe.text.metrics.error_rates import compare

_BINS = 10


class Calibration(NamedTuple):
    word_error: float  # expected calibration error of the words' confidences
    clip_error: float  # and of the clips', against 1 - WER
    right_near_ninety: float  # the share that is right of the words from 0.85 to 0.95
    wrong_in_last_tenth: float  # the share of wrong words that the least confident tenth holds


def calibration(verdicts: Iterable[Verdict], gold: Mapping[str, str]) -> Calibration:
    word_claims, hits, clip_claims, accuracies = [], [], [], []
    for verdict in verdicts:
        ballots = verdict.ballots
        spoken = (~ballots.is_tag & (ballots.candidate_word > 0))[verdict.winners]
        word_claims += verdict.chances[verdict.winners[spoken]].tolist()
        clip_claims += (1 - verdict.forecast.wers).tolist()
        for clip, words in zip(ballots.clips, ballots.words(verdict.winners), strict=True):
            comparison = compare(gold[clip.name].split(), words)
            hits += [said == heard for said, heard in comparison.pairs if heard]
            accuracies.append(max(0, 1 - comparison.wer))
    claims, right = np.array(word_claims), np.array(hits, float)
    doubtful = np.argsort(claims)[: len(claims) // 10]
    return Calibration(
        expected_calibration_error(claims, right),
        expected_calibration_error(np.array(clip_claims), np.array(accuracies)),
        right[abs(claims - 0.9) <= 0.05].mean(),
        (1 - right[doubtful]).sum() / (1 - right).sum(),
    )


def expected_calibration_error(claims: Floats, outcomes: Floats) -> float:
    """The gap between mean claim and mean outcome in ten equal bins, weighted by their sizes."""
    bins = np.minimum((claims * _BINS).astype(int), _BINS - 1)
    return float(abs(np.bincount(bins, claims - outcomes)).sum() / len(claims))
