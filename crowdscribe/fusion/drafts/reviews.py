"""What people who saw the draft add to its slots' chances, by Bayes' rule.

A change is evidence. A word that was left alone is evidence only as far as the person is known to
mend errors. A choice among rivals may be a guess, which is no evidence at all. No real answers
of these kinds exist, so the rates here are assumptions.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from crowdscribe.formats.answer import Review
from crowdscribe.fusion.align.ballots import AlignedClip, Floats
from crowdscribe.fusion.drafts.slots import DraftSlots

_NOTICED = 0.7  # of the real errors, by someone who mends every planted one
_MENDED = (0.6, 0.85)  # of the errors that they notice, rightly: with no known care, and with all
# A right word is changed this often, and so much more often for all the doubt that is on it.
_SLIPS, _SLIPS_IN_DOUBT = 0.003, 0.15
_SAME_SLIP = 0.15  # the chance of making again a mistake that someone else has made
_ANY_ONE_SLIP = 0.3  # a given wrong word's share of the wrong words that people type there
_GUESSED = 0.35  # the chance of any one choice, from someone who chooses at random
_GIVING_UP = 4  # words deleted in a row, which says more of the person than of the sound


def with_reviews(drafts: DraftSlots, chances: Floats) -> Floats:
    ballots, chances = drafts.ballots, chances.copy()
    for at, clip in enumerate(ballots.clips):
        first_slot = ballots.clip_slot[at]
        for row in range(clip.blind + 1, len(clip.rows)):
            review = clip.answers[row].review
            assert review
            first_vote = ballots.answer_vote[drafts.answers[at] + row - clip.blind]
            for place in _judged(clip, row, review, drafts.sources[at]):
                slot = first_slot + place
                first = ballots.slot_candidate[slot]
                earlier = [other[place] for other in clip.rows[clip.blind + 1 : row]]
                _update(
                    chances[first : first + ballots.candidate_counts[slot]],
                    drafts.candidates[slot] - first,
                    ballots.vote_candidate[first_vote + place] - first,
                    review,
                    repeated=clip.rows[row][place] in earlier,
                )
    return chances


def _judged(
    clip: AlignedClip, row: int, review: Review, sources: Mapping[int, int]
) -> Iterator[int]:
    """The slots on which a review says something."""
    own, drafted = clip.rows[row], clip.rows[clip.blind]
    lost = sum(map(bool, drafted)) - sum(map(bool, own))
    gave_up = lost >= max(_GIVING_UP, sum(map(bool, own)))
    heard = {slot for slot, word in sources.items() if review.heard and word in review.heard}
    for slot, word in enumerate(own):
        if word != drafted[slot]:
            if word or not gave_up:
                yield slot
        elif review.heard is None or slot in heard:
            yield slot


def _update(chances: Floats, drafted: int, chosen: int, review: Review, repeated: bool) -> None:
    """In place. What the chances leave of 1 is that of a word which nobody has typed."""
    untyped, care = max(1 - chances.sum(), 0), review.care
    if chosen == drafted:
        overlooked = 1 - _NOTICED * care
        chances[np.arange(len(chances)) != drafted] *= overlooked
        untyped *= overlooked
    else:
        guessed = _GUESSED * review.guessing / max(1 - review.guessing, 1e-6)
        if_guessed, untyped_if_guessed = chances * guessed, untyped * guessed
        mended = _NOTICED * float(np.interp(care, (0, 1), _MENDED))
        botched, own = _NOTICED - mended, chances[chosen]
        slip = _SAME_SLIP if repeated else _SLIPS + _SLIPS_IN_DOUBT * (1 - chances[drafted])
        slip = min(slip + review.slips, 1)
        right = chances[drafted] * slip * (_ANY_ONE_SLIP if own and not repeated else 1)
        chances *= botched * _ANY_ONE_SLIP
        chances[drafted], chances[chosen] = right, (own or untyped) * mended
        untyped *= botched * (_ANY_ONE_SLIP if own else 1)
        # The word that they chose is no longer one that nobody has typed.
        share = 0 if own else _ANY_ONE_SLIP
        chances += if_guessed
        chances[chosen] += untyped_if_guessed * share
        untyped += untyped_if_guessed * (1 - share)
    chances /= max(chances.sum() + untyped, 1e-12)
