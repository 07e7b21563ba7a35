"""Aligned clips as flat arrays, so that one numpy call counts the votes of them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from crowdscribe.formats.answer import Answer

Indices = NDArray[np.intp]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class AlignedClip:
    """One clip's answers, the most central first, with their words and their rows of slots."""

    name: str
    language: str
    answers: list[Answer]
    words: list[list[str]]
    rows: list[list[str]]  # "" where the answer has no word in the slot


class Ballots:
    """Clips of one language. Each answer casts one vote in each slot of its clip, for a candidate.

    An array named `a_b` gives, for each a, the number of its b. Votes run answer by answer. A
    slot's candidates are adjacent, in the order of their first voters. Word 0 is the empty one.
    """

    def __init__(self, clips: Sequence[AlignedClip]) -> None:
        self.clips = clips
        self.language = clips[0].language
        self.answers = [answer for clip in clips for answer in clip.answers]
        self.answer_counts = np.array([len(clip.rows) for clip in clips])
        self.slot_counts = np.array([len(clip.rows[0]) for clip in clips])
        self.answer_clip = np.repeat(np.arange(len(clips)), self.answer_counts)
        self.slot_clip = np.repeat(np.arange(len(clips)), self.slot_counts)
        self.clip_slot = starts(self.slot_counts)

        typed = list(chain.from_iterable(row for clip in clips for row in clip.rows))
        self.vocabulary = list(dict.fromkeys(chain([""], typed)))
        number_of = {word: number for number, word in enumerate(self.vocabulary)}
        self.vote_word = np.fromiter(map(number_of.__getitem__, typed), np.intp, len(typed))
        votes_each = self.slot_counts[self.answer_clip]
        self.answer_vote = starts(votes_each)
        self.vote_answer = np.repeat(np.arange(len(self.answers)), votes_each)
        shift = self.clip_slot[self.answer_clip] - self.answer_vote
        self.vote_slot = np.arange(len(typed)) + shift[self.vote_answer]

        keys = self.vote_slot * len(self.vocabulary) + self.vote_word
        _, first_vote, vote_key = np.unique(keys, return_index=True, return_inverse=True)
        order = np.lexsort((first_vote, self.vote_slot[first_vote]))
        self.vote_candidate = np.argsort(order)[vote_key]
        self.candidate_slot = self.vote_slot[first_vote[order]]
        self.candidate_word = self.vote_word[first_vote[order]]
        self.slot_candidate = starts(np.bincount(self.candidate_slot))

    def tally(self, vote_weights: Floats | None = None) -> Floats:
        """Each candidate's votes, or the sum of their weights."""
        return sums(self.vote_candidate, vote_weights, len(self.candidate_slot))

    def shares(self, tallies: Floats) -> Floats:
        """Each candidate's part of its slot's total, or 0 where that is 0."""
        totals = sums(self.candidate_slot, tallies, len(self.slot_clip))[self.candidate_slot]
        return tallies / np.maximum(totals, 1e-300)

    def winners(self, candidate_scores: Floats) -> Indices:
        """Each slot's best candidate. A tie goes to the more central answer."""
        return first_best(candidate_scores, self.candidate_slot, self.slot_candidate)

    def words(self, slot_winners: Indices) -> list[list[str]]:
        """Each clip's transcript."""
        chosen = self.spell(self.candidate_word[slot_winners])
        return [
            list(filter(None, chosen[start : start + count]))
            for start, count in zip(self.clip_slot.tolist(), self.slot_counts.tolist(), strict=True)
        ]

    def spell(self, words: Indices) -> list[str]:
        return list(map(self.vocabulary.__getitem__, words.tolist()))

    @cached_property
    def majority_words(self) -> list[list[str]]:
        """Each clip's transcript by plain ROVER."""
        return self.words(self.winners(self.tally()))


def starts(counts: Indices) -> Indices:
    """Where each group begins, when groups of these sizes are laid end to end."""
    return np.cumsum(counts) - counts


def sums(groups: Indices, values: Floats | Flags | Indices | None, count: int) -> Floats:
    """The sum of the values in each of `count` groups; with no values, the groups' sizes."""
    return np.bincount(groups, values, count).astype(np.float64)


def first_best(scores: Floats, groups: Indices, group_starts: Indices) -> Indices:
    """The position of the first highest score in each group of adjacent ones."""
    # Rounded, so that the order in which floats were added cannot break a tie.
    scores = scores.round(9)
    is_best = scores == np.maximum.reduceat(scores, group_starts)[groups]
    positions = np.where(is_best, np.arange(len(scores)), len(scores))
    return np.minimum.reduceat(positions, group_starts)
