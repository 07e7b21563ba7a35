"""The machine's error rate on a project, from people's answers to a random sample of its clips.

The sample's errors are those that fusion believes in, not every disagreement, most of which are the
people's own mistakes. They are carried to the other clips by a ratio to the sample's words.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from crowdscribe.fusion.consensus import Consensus

_NORMAL = 1.96
_BELIEF_ERROR = 0.15  # of the log of the rate: how far fusion's belief is off, however many clips


class Estimate(NamedTuple):
    """Fractions, with a 95% interval."""

    wer: float
    low: float
    high: float


def estimate_wer(sample: Iterable[Consensus], others: Iterable[Consensus]) -> Estimate:
    """`sample` must have a clip with a draft. `others` are the project's other drafted clips."""
    errors, words = _errors_and_words(sample)
    other_errors, other_words = _errors_and_words(others)
    total = max(words.sum() + other_words.sum(), 1)
    wer = (errors.sum() + other_errors.sum()) / total
    unchecked = other_words.sum() / total
    residuals = errors - words * errors.sum() / max(words.sum(), 1)
    # A few clips may show no spread by luck, so it is at least that of counting rare events.
    spread = max(residuals @ residuals * len(errors) / max(len(errors) - 1, 1), errors.sum() + 1)
    margin = _NORMAL * math.sqrt(unchecked * spread / (errors.sum() + 1) ** 2 + _BELIEF_ERROR**2)
    return Estimate(*(min(1.0, float(wer * math.exp(by))) for by in (0, -margin, margin)))


def _errors_and_words(clips: Iterable[Consensus]) -> np.ndarray:
    rows = [(one.draft_errors, len(one.words)) for one in clips if one.draft_errors is not None]
    return np.array(rows, float).reshape(-1, 2).T
