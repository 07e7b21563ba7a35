"""From the slots' chances to each clip's expected errors, and what one more answer would gain."""

from typing import NamedTuple

import numpy as np

from crowdscribe.fusion.ballots import Ballots, Floats, Indices
from crowdscribe.fusion.budget import FALL


class Forecast(NamedTuple):
    errors: Floats  # in words
    wers: Floats  # fractions, at most 1
    gains: Floats  # in WER


def forecast(ballots: Ballots, winners: Indices, chances: Floats) -> Forecast:
    errors = ballots.per_clip(1 - chances[winners])
    words = ballots.per_clip(ballots.candidate_word[winners] > 0)
    wers = np.minimum(1, errors / np.maximum(words, 1))
    gains = wers * (1 - (1 + 1 / ballots.answer_counts) ** -FALL)
    return Forecast(errors.round(4), wers, gains.round(6))
