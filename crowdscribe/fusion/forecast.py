"""From the slots' chances to each clip's expected errors, and what one more answer would gain."""

from typing import NamedTuple

import numpy as np

from crowdscribe.fusion.ballots import Ballots, Floats, Indices
from crowdscribe.fusion.budget import FALL

# Words that nobody typed have no slot. For a single answer they add this share to the slots'
# errors and this many words, and they dwindle as a power of the answers. Fitted on the dev splits.
_UNSEEN_SHARE = 0.35
_UNSEEN_WORDS = 0.15
_UNSEEN_FALL = 2.5


class Forecast(NamedTuple):
    errors: Floats  # in words
    wers: Floats  # fractions, at most 1
    gains: Floats  # in WER


def forecast(ballots: Ballots, winners: Indices, chances: Floats) -> Forecast:
    unseen = ballots.answer_counts**-_UNSEEN_FALL
    errors = ballots.per_clip(1 - chances[winners]) * (1 + _UNSEEN_SHARE * unseen)
    errors += _UNSEEN_WORDS * unseen
    words = ballots.per_clip(ballots.candidate_word[winners] > 0)
    wers = np.minimum(1, errors / np.maximum(words, 1))
    gains = wers * (1 - (1 + 1 / ballots.answer_counts) ** -FALL)
    return Forecast(errors.round(4), wers, gains.round(6))
