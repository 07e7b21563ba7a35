"""Aligned clips as flat arrays, so that one numpy call counts the votes of them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from crowdscribe.formats.answer import LEAST_CARE, Answer
from crowdscribe.fusion.drafts.drafted import Drafted
from crowdscribe.text.equivalence.respelling import Respelling, Variants
from crowdscribe.text.tags import is_tag, speech

Indices = NDArray[np.intp]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Value = TypeVar("Value", bound=np.generic)
Columns = dict[str, NDArray[Any]]  # named features, each with a value for every row


@dataclass(frozen=True, slots=True)
class AlignedClip:
    """One clip's answers with their words and their rows of slots.

    Blind answers come first, from the most central one on; then any draft, and its reviews.
    """

    name: str
    language: str
    answers: list[Answer]
    words: list[list[str]]
    rows: list[list[str]]  # "" where the answer has no word in the slot
    respellings: list[list[Respelling]]  # from each answer's own words to its `words`
    variants: list[Variants]
    drafted: Drafted | None = None

    @property
    def used(self) -> int:
        """People's answers."""
        return len(self.answers) - (self.drafted is not None)

    @property
    def checked(self) -> bool:
        """Someone typed it blind, or went over its draft and is known to take care."""
        cares = (answer.review.care for answer in self.answers if answer.review)
        return self.blind > 0 or max(cares, default=0) >= LEAST_CARE

    @property
    def blind(self) -> int:
        """How many were typed blind, which is also the draft's row."""
        return self.used - sum(answer.review is not None for answer in self.answers)


class Ballots:
    """Clips of one language. Each answer casts one vote in each slot of its clip, for a candidate.

    An array named `a_b` gives, for each a, the number of its b. Votes run answer by answer. A
    slot's candidates are adjacent, in SCTK's order: that of their first voters, except that a word
    always leads. Word 0 is the empty one.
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
        slots, spoken = self.vote_slot[first_vote], self.vote_word[first_vote] > 0
        opener = np.full(len(self.slot_clip), len(typed))
        np.minimum.at(opener, slots[spoken], first_vote[spoken])
        order = np.lexsort((first_vote, first_vote != opener[slots], slots))
        self.vote_candidate = np.argsort(order)[vote_key]
        self.candidate_slot = self.vote_slot[first_vote[order]]
        self.candidate_word = self.vote_word[first_vote[order]]
        self.candidate_counts = np.bincount(self.candidate_slot)
        self.slot_candidate = starts(self.candidate_counts)
        self.candidate_clip = self.slot_clip[self.candidate_slot]

    def tally(self, vote_weights: Floats | None = None) -> Floats:
        """Each candidate's votes, or the sum of their weights."""
        return sums(self.vote_candidate, vote_weights, len(self.candidate_slot))

    def shares(self, tallies: Floats) -> Floats:
        """Each candidate's part of its slot's total, or 0 where that is 0."""
        totals = sums(self.candidate_slot, tallies, len(self.slot_clip))[self.candidate_slot]
        return tallies / np.maximum(totals, 1e-300)

    def winners(self, candidate_scores: Floats) -> Indices:
        """Each slot's best candidate. A tie goes to the earlier one."""
        return first_best(candidate_scores, self.candidate_slot, self.slot_candidate)

    def rows(self, slot_winners: Indices) -> list[list[str]]:
        """Each clip's word, or "", in each of its slots."""
        chosen = self.spell(self.candidate_word[slot_winners])
        bounds = zip(self.clip_slot.tolist(), self.slot_counts.tolist(), strict=True)
        return [chosen[start : start + count] for start, count in bounds]

    def words(self, slot_winners: Indices) -> list[list[str]]:
        """Each clip's transcript, without its tags."""
        return list(map(speech, self.rows(slot_winners)))

    def candidates_of(self, slot_words: Sequence[str]) -> Indices:
        """Each slot's candidate for this word, which someone must have voted for."""
        number_of = {word: number for number, word in enumerate(self.vocabulary)}
        slot_word = np.array([number_of[word] for word in slot_words], np.intp)
        return np.flatnonzero(self.candidate_word == slot_word[self.candidate_slot])

    def spell(self, words: Indices) -> list[str]:
        return list(map(self.vocabulary.__getitem__, words.tolist()))

    def per_answer(self, vote_values: Floats | Flags) -> Floats:
        return sums(self.vote_answer, vote_values, len(self.answers))

    def per_clip(self, slot_values: Floats | Flags) -> Floats:
        return sums(self.slot_clip, slot_values, len(self.clips))

    def below_best(self, candidate_values: Floats) -> Floats:
        """Each candidate's value less the highest in its slot."""
        best = np.maximum.reduceat(candidate_values, self.slot_candidate)
        below: Floats = candidate_values - best[self.candidate_slot]
        return below

    def others_mean(self, answer_values: Floats) -> Floats:
        """For each answer, the mean over its clip's other answers; 0 where there is none."""
        totals = sums(self.answer_clip, answer_values, len(self.clips))[self.answer_clip]
        others = np.maximum(self.answer_counts - 1, 1)[self.answer_clip]
        means: Floats = (totals - answer_values) / others
        return means

    @cached_property
    def is_tag(self) -> Flags:
        """For each candidate."""
        flags: Flags = np.array(list(map(is_tag, self.vocabulary)))[self.candidate_word]
        return flags

    @cached_property
    def votes_by_candidate(self) -> Indices:
        return np.argsort(self.vote_candidate, kind="stable")

    @cached_property
    def majority_rows(self) -> list[list[str]]:
        """The `rows` of plain ROVER."""
        return self.rows(self.winners(self.tally()))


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


def shifted(values: NDArray[Value], groups: Indices, by: int, beyond: float) -> NDArray[Value]:
    """The value `by` places further on in the same group, or `beyond` past the group's end."""
    result = np.full_like(values, beyond)
    here, there = slice(None, -abs(by)), slice(abs(by), None)
    if by < 0:
        here, there = there, here
    np.copyto(result[here], values[there], where=groups[here] == groups[there])
    return result


def words_around(words: Indices, groups: Indices, reach: int) -> list[Indices]:
    """The `reach` words before each place and after it, in reading order, passing over empties.

    Past the ends of the place's group they are 0.
    """
    spoken = words > 0
    padded_words = np.pad(words[spoken], reach)
    padded_groups = np.pad(groups[spoken], reach, constant_values=-1)
    after = np.cumsum(spoken) + reach
    places = [after - spoken - step for step in range(reach, 0, -1)]
    places += [after + step for step in range(reach)]
    return [np.where(padded_groups[at] == groups, padded_words[at], 0) for at in places]
