"""The machine's error rate on a project, from people's answers to a random sample of its clips.

The sample's errors are those that fusion believes in, not every disagreement, most of which are the
people's own mistakes. The other clips' are their drafts' own doubts, scaled by what was found.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

Counts = tuple[float, float]  # a clip's `Consensus.draft_errors`, and its words

_NORMAL = 1.96
# How far fusion's belief in the log of the rate is off, however many clips there are.
_BELIEF_ERROR, _BY_TEXT_ALONE = 0.15, 0.3


class Estimate(NamedTuple):
    """Fractions, with a 95% interval."""

    wer: float
    low: float
    high: float


def estimate_wer(sample: Iterable[Counts], others: Iterable[Counts], text_alone: bool) -> Estimate:
    """`others` are the other drafted clips, fused with the trust that the sample taught.

    With `text_alone`, the drafts have no confidences.
    """
    errors, words = np.array(list(sample), float).reshape(-1, 2).T
    other_errors, other_words = np.array(list(others), float).reshape(-1, 2).T
    total = max(words.sum() + other_words.sum(), 1)
    wer = (errors.sum() + other_errors.sum()) / total
    unchecked = other_words.sum() / total
    residuals = errors - words * errors.sum() / max(words.sum(), 1)
    # A few clips may show no spread by luck, so it is at least that of counting rare events.
    spread = max(residuals @ residuals * len(errors) / max(len(errors) - 1, 1), errors.sum() + 1)
    belief = _BY_TEXT_ALONE if text_alone else _BELIEF_ERROR
    margin = _NORMAL * math.sqrt(unchecked * spread / (errors.sum() + 1) ** 2 + belief**2)
    return Estimate(*(min(1.0, float(wer * math.exp(by))) for by in (0, -margin, margin)))
