"""Buying further answers only for the clips that they will help most.

Each clip offers a ladder of purchases, each worth less than the last. The budget left sets the
least gain worth paying for, and a clip gets one more answer when its next rung is above that.
"""

import math
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import NamedTuple

import numpy as np

from crowdscribe.fusion.align.ballots import Floats, Indices
from crowdscribe.fusion.consensus import Consensus

FIRST_ANSWERS = 2
_LEAST_GAIN = 0.001  # a tenth of a point of one clip's WER: below that, the money is saved
FALL = 0.6  # on CrowdSpeech, WER falls about as the number of answers to this power
_RUNGS_AHEAD = 4
_USUAL_FIRST_GAINS = (0.006, 0.015, 0.025, 0.038, 0.065)  # amid each fifth of CrowdSpeech's clips


class Prospect(NamedTuple):
    """The two fields of a `Consensus` that the policy reads."""

    used: int
    gain: float


def clips_to_extend(
    open_clips: Mapping[str, Prospect | Consensus],
    maximum: int,
    answers_left: int,
    waiting: int = 0,
) -> list[str]:
    """The clips that get one more answer now, the most useful first.

    `open_clips` are all those with no answer outstanding, even if passed over before, and
    `waiting` counts the others. `answers_left` is the budget less all that has been asked for.
    Call it whenever clips finish. Buying is over when it chooses none and none is waiting.
    """
    if not open_clips or answers_left <= 0:
        return []
    names = sorted(open_clips)
    used = np.array([open_clips[name].used for name in names])
    gains = np.array([open_clips[name].gain for name in names])

    # Waiting clips are taken to be like the open ones were when they started or, while those are
    # too few to go by, like the usual ones.
    starting = np.append(gains * (used / FIRST_ANSWERS) ** (1 + FALL), _USUAL_FIRST_GAINS)
    ladders = [
        _ladders(gains, used, maximum),
        _ladders(starting, np.full(len(starting), FIRST_ANSWERS), maximum),
    ]
    worth = np.concatenate(ladders)
    costs = np.repeat([1, waiting / len(starting)], list(map(len, ladders)))
    order = np.argsort(-worth, kind="stable")
    last_affordable = np.searchsorted(np.cumsum(costs[order]), answers_left)
    threshold = worth[order[last_affordable]] if last_affordable < len(order) else 0
    wanted = np.flatnonzero((gains >= max(threshold, _LEAST_GAIN)) & (used < maximum))
    return [names[at] for at in wanted[np.argsort(-gains[wanted], kind="stable")][:answers_left]]


def _ladders(gains: Floats, used: Indices, maximum: int) -> Floats:
    """The worth of each of these clips' next few answers."""
    rungs = used[:, None] + np.arange(_RUNGS_AHEAD)
    worth: Floats = gains[:, None] * (used[:, None] / rungs) ** (1 + FALL)
    return worth[rungs < maximum]


def expected_wer(consensuses: Iterable[Consensus]) -> float:
    """The mean per clip, in percent; NaN for no clips."""
    return 100 * fmean([one.expected_wer for one in consensuses] or [math.nan])
