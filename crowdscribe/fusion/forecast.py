"""From the slots' chances to each clip's expected errors, and what one more answer would gain."""

from typing import NamedTuple

import numpy as np

from crowdscribe.fusion.align.ballots import Ballots, Floats, Indices
from crowdscribe.fusion.buying.budget import FALL
from crowdscribe.text.tags import GAP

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
    gaps = np.array([word == GAP for word in ballots.vocabulary])[ballots.candidate_word[winners]]
    # A gap is at least one word that the text lacks, however many agree on it.
    errors = ballots.per_clip(np.where(gaps, 1, 1 - chances[winners]))
    errors *= 1 + _UNSEEN_SHARE * unseen
    errors += _UNSEEN_WORDS * unseen
    words = ballots.per_clip(
        gaps | (ballots.candidate_word > 0)[winners] & ~ballots.is_tag[winners]
    )
    wers = np.minimum(1, errors / np.maximum(words, 1))
    gains = wers * (1 - (1 + 1 / ballots.answer_counts) ** -FALL)
    return Forecast(errors.round(4), wers, gains.round(6))
