"""How the candidates of a slot resemble each other, in spelling, in sound or but for a space."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from crowdscribe.fusion.align.ballots import (
    Ballots,
    Columns,
    Floats,
    Indices,
    shifted,
    starts,
    sums,
)

_MOST_RIVALS = 10  # each candidate is compared with this many, those of the most central answers


class Rivalry:
    """Pairs of different words in one slot, each pair both ways round."""

    def __init__(self, ballots: Ballots) -> None:
        self._ballots = ballots
        counts = np.minimum(ballots.candidate_counts, _MOST_RIVALS)[ballots.candidate_slot]
        one = np.repeat(np.arange(len(counts)), counts)
        other = np.arange(len(one)) - starts(counts)[one]
        other += ballots.slot_candidate[ballots.candidate_slot[one]]
        words = ballots.candidate_word
        kept = (other < one) & (words[one] > 0) & (words[other] > 0)
        self._halves = one[kept], other[kept]
        self.one = np.concatenate(self._halves)
        self.other = np.concatenate(self._halves[::-1])

    def similarity(self, forms: Sequence[str]) -> Floats:
        """From 0 to 1 for each pair, given a spelling or a sound for each word of the block."""
        sides = (
            list(map(forms.__getitem__, self._ballots.candidate_word[half].tolist()))
            for half in self._halves
        )
        return np.tile(cpdist(*sides, scorer=Levenshtein.normalized_similarity), 2).astype(float)

    def support(self, pair_values: Floats, candidate_weights: Floats) -> Floats:
        """For each candidate, the sum of its pairs' values, each times the rival's weight."""
        return sums(self.one, pair_values * candidate_weights[self.other], len(candidate_weights))


def _joins(ballots: Ballots) -> tuple[Indices, Indices]:
    """Votes, and for each the candidate that is its word and the next run together.

    With "air tight" and "airtight" in two slots, that is the vote for "air" and "airtight".
    """
    following = shifted(ballots.vote_word, ballots.vote_answer, 1, 0)
    disputed = (ballots.candidate_counts > 1)[ballots.vote_slot]
    votes = np.flatnonzero((ballots.vote_word > 0) & (following > 0) & disputed)
    size = len(ballots.vocabulary)
    pairs, numbers = np.unique(
        ballots.vote_word[votes] * size + following[votes], return_inverse=True
    )
    number_of = {word.replace("'", ""): number for number, word in enumerate(ballots.vocabulary)}
    halves = zip(*map(ballots.spell, np.divmod(pairs, size)), strict=True)
    whole = np.array([number_of.get(first + second, 0) for first, second in halves], np.intp)
    votes, words = votes[whole[numbers] > 0], whole[numbers][whole[numbers] > 0]

    keys = ballots.candidate_slot * size + ballots.candidate_word
    order = np.argsort(keys)
    wanted = np.concatenate([(ballots.vote_slot[votes] + step) * size + words for step in (0, 1)])
    found = order[np.minimum(np.searchsorted(keys, wanted, sorter=order), len(keys) - 1)]
    return np.tile(votes, 2)[keys[found] == wanted], found[keys[found] == wanted]


def join_columns(ballots: Ballots, chances: Floats) -> tuple[Columns, Columns]:
    """Features of the votes and of the candidates."""
    votes, wholes = _joins(ballots)
    split_votes = sums(wholes, None, len(chances))
    first_half = sums(votes, 0.5 + chances[wholes], len(ballots.vote_word))
    is_whole = (split_votes > 0)[ballots.vote_candidate]
    return {
        "first_half": first_half,
        "second_half": shifted(first_half, ballots.vote_answer, -1, 0),
        "after_whole": shifted(is_whole, ballots.vote_answer, -1, False),
        "before_whole": shifted(is_whole, ballots.vote_answer, 1, False),
    }, {
        "split_share": split_votes / ballots.answer_counts[ballots.candidate_clip],
        "is_whole": split_votes > 0,
    }
