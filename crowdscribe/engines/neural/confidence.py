"""From a reading's raw probabilities to each word's chance of being right."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from crowdscribe.audio.samples import SAMPLE_RATE, Floats, Samples, Seconds

if TYPE_CHECKING:  # It imports PyTorch, which applying a calibration does without.
    from crowdscribe.engines.neural.words import WrittenWord

CALIBRATION = Path(__file__).with_name("calibration.json")

_FRAME = 512  # samples
_LOUD = 12  # decibels below the loudest tenth
_NEAR: Seconds = 0.25


class Doubts(NamedTuple):
    """What a reading shows of its own quality. The arrays have a value for each word."""

    chances: Floats
    entropies: Floats
    tokens: Floats
    seconds: Floats
    passed_over: Floats  # before each word, and then after the last
    clip_seconds: Seconds
    unwritten_seconds: Seconds  # that are loud, with no word near
    contrast: float  # between loud and quiet moments, in decibels; noise and echo lower it

    @classmethod
    def of(cls, words: Sequence["WrittenWord"], passed_over: float, clip: Samples) -> Self:
        frames = clip[: len(clip) // _FRAME * _FRAME].reshape(-1, _FRAME).astype(float)
        levels = 10 * np.log10(frames.var(axis=1) + 1)
        quiet, loud = np.percentile(levels, [10, 90])
        times = np.flatnonzero(levels > loud - _LOUD)[:, None] * _FRAME / SAMPLE_RATE
        starts, ends = np.array([(word.start, word.end) for word in words]).reshape(-1, 2).T
        written = ((times > starts - _NEAR) & (times < ends + _NEAR)).any(axis=1)
        return cls(
            np.array([word.chance for word in words]),
            np.array([sum(step.choice.entropy for step in word.steps) for word in words]),
            np.array([sum(step.choice.entropy > 0 for step in word.steps) for word in words]),
            ends - starts,
            np.array([*(sum(s.passed_over for s in word.steps) for word in words), passed_over]),
            len(clip) / SAMPLE_RATE,
            float((~written).sum()) * _FRAME / SAMPLE_RATE,
            float(loud - quiet),
        )


class Calibration(NamedTuple):
    """`python -m benchmarks.fusion.drafts.calibration` fits one for each family."""

    wrong: list[float]  # of a logistic regression on the `word_features`
    missed: list[float]  # of a linear one on the `clip_features`

    def apply(self, doubts: Doubts) -> tuple[list[float], float]:
        """Each word's chance of being right, and the number of words that are missing."""
        right = 1 / (1 + np.exp(word_features(doubts) @ self.wrong))
        return right.tolist(), float(clip_features(doubts, right) @ self.missed)


@cache
def _shipped() -> dict[str, Calibration]:
    return {name: Calibration(**own) for name, own in json.loads(CALIBRATION.read_bytes()).items()}


def calibrated(doubts: Doubts, family: str) -> tuple[list[float], float]:
    return _shipped()[family].apply(doubts)


def word_features(doubts: Doubts) -> Floats:
    wrong, count = 1 - doubts.chances, len(doubts.chances)
    own = np.log((wrong + 0.002) / (1.02 - wrong))
    beside = np.log(np.pad(wrong, 1) + 0.01)
    in_clip = np.log((wrong.sum() + 0.05) / (count + 1))
    typical = np.log(wrong + 0.002).mean() if count else 0
    silences = np.log1p(doubts.passed_over[:-1] + doubts.passed_over[1:])
    slowness = np.clip(doubts.clip_seconds / max(count, 1), 0.3, 1)  # often a learner's
    columns = [
        *(1, own, wrong, np.log(doubts.entropies + 0.02), np.log(np.maximum(doubts.tokens, 1))),
        *(beside[:-2], beside[2:], silences, in_clip, typical, own * typical, 1 / max(count, 1)),
        *(_noisiness(doubts), np.log1p(10 * doubts.unwritten_seconds / doubts.clip_seconds)),
        np.clip(doubts.seconds, 0, 1),
        *(slowness, slowness * own, own / max(count, 1), slowness * typical, own * in_clip),
    ]
    return np.column_stack([np.broadcast_to(column, count) for column in columns])


def clip_features(doubts: Doubts, right: Floats) -> Floats:
    errors = len(right) - right.sum()
    share, silence = (errors + 0.5) / (len(right) + 1), doubts.unwritten_seconds
    lost = [silence, silence * share, silence * _noisiness(doubts)]
    return np.array([errors, errors * share, doubts.passed_over.sum() * share, *lost])


def _noisiness(doubts: Doubts) -> float:
    return float(np.interp(doubts.contrast, (8, 25), (1, 0)))
