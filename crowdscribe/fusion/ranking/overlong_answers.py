"""Answers that are far too long to be transcripts of their clip.

The rankers reject a pasted essay word by word, but over thousands of words their small doubts
would add up to a few stray words and a clip of no confidence.
"""

from statistics import median

import numpy as np

from crowdscribe.fusion.align.ballots import AlignedClip, Ballots, Floats

_TIMES_THE_USUAL = 5
_SPARE_WORDS = 100


def without_overlong(ballots: Ballots, chances: Floats) -> Floats:
    """No chance for a word that only they have, and no doubt of a slot that only they made."""
    if ballots.slot_counts.max() <= _SPARE_WORDS:
        return chances
    genuine = np.array([flag for clip in ballots.clips for flag in _genuine(clip)], float)
    backed = ballots.tally(genuine[ballots.vote_answer]) > 0
    spoken = backed & (ballots.candidate_word > 0)
    made_by_them = np.bincount(ballots.candidate_slot, spoken) == 0
    return np.where(made_by_them[ballots.candidate_slot], backed, chances * backed)


def _genuine(clip: AlignedClip) -> list[bool]:
    usual = median([len(words) for words in clip.words if words] or [0])
    return [len(words) <= _TIMES_THE_USUAL * usual + _SPARE_WORDS for words in clip.words]
