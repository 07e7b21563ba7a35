"""From a reading's raw probabilities to each word's chance of being right."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from crowdscribe.audio.samples import SAMPLE_RATE, Floats, Samples, Seconds
from crowdscribe.engines.neural.words import WrittenWord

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
    def of(cls, words: Sequence[WrittenWord], passed_over: float, clip: Samples) -> Self:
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


def calibrated(doubts: Doubts, family: str) -> tuple[list[float], float]:
    return doubts.chances.tolist(), 0.0
