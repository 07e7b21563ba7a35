"""What a project's other clips say of a word: names and jargon recur, and mistakes do not."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from crowdscribe.fusion.align.ballots import Ballots, Columns, Floats, Indices, words_around


@dataclass(frozen=True, slots=True)
class WordCounts:
    typed: dict[str, int] = field(default_factory=dict)  # clips in which anyone typed the word
    chosen: dict[str, int] = field(default_factory=dict)  # clips in which it won; pairs too

    @classmethod
    def of(cls, blocks: Iterable[tuple[Ballots, Indices]]) -> Self:
        """From each block and its slots' winners."""
        typed: Counter[str] = Counter()
        chosen: Counter[str] = Counter()
        for ballots, winners in blocks:
            size = len(ballots.vocabulary)
            typed.update(ballots.spell(_typed_keys(ballots) % size))
            chosen.update(ballots.spell(_chosen_keys(ballots, winners) % size))
            chosen.update(_spell_pairs(ballots, _pair_keys(ballots, winners) % size**2))
        return cls(dict(sorted(typed.items())), dict(sorted(chosen.items())))


class OtherClips:
    """Counts for a block's candidates, less their own clip's part where the counts include it."""

    def __init__(
        self, ballots: Ballots, counts: WordCounts, counted_clips: Floats, winners: Indices
    ) -> None:
        self._ballots = ballots
        self._counts = counts
        self._counted = counted_clips[ballots.candidate_clip]
        self._own_words = _chosen_keys(ballots, winners)
        self._own_pairs = _pair_keys(ballots, winners)

    def word_columns(self) -> Columns:
        ballots = self._ballots
        keys = ballots.candidate_clip * len(ballots.vocabulary) + ballots.candidate_word
        typed, chosen = (
            np.array([counts.get(word, 0) for word in ballots.vocabulary])[ballots.candidate_word]
            for counts in (self._counts.typed, self._counts.chosen)
        )
        typed = np.maximum(0, typed - self._counted)
        chosen = np.maximum(0, chosen - self._counted * np.isin(keys, self._own_words))
        return {
            "typed_elsewhere": np.log1p(typed),
            "never_typed_elsewhere": typed == 0,
            "chosen_elsewhere": np.log1p(chosen),
            "never_chosen_elsewhere": chosen == 0,
            "wins_elsewhere": (chosen + 0.5) / (np.maximum(typed, chosen) + 1),
        }

    def pair_counts(self, first: Indices, second: Indices) -> Floats:
        """For each candidate, the log of one more than the count of these two words in a row."""
        size = len(self._ballots.vocabulary)
        pairs = first * size + second
        distinct, numbers = np.unique(pairs, return_inverse=True)
        spelt = _spell_pairs(self._ballots, distinct)
        counts = np.array([self._counts.chosen.get(pair, 0) for pair in spelt])[numbers]
        own = np.isin(self._ballots.candidate_clip * size**2 + pairs, self._own_pairs)
        logs: Floats = np.log1p(np.maximum(0, counts - self._counted * own))
        return logs


def _typed_keys(ballots: Ballots) -> Indices:
    keys = ballots.candidate_clip * len(ballots.vocabulary) + ballots.candidate_word
    return _distinct(keys[ballots.candidate_word > 0])


def _chosen_keys(ballots: Ballots, winners: Indices) -> Indices:
    words = ballots.candidate_word[winners]
    return _distinct((ballots.slot_clip * len(ballots.vocabulary) + words)[words > 0])


def _pair_keys(ballots: Ballots, winners: Indices) -> Indices:
    size = len(ballots.vocabulary)
    words = ballots.candidate_word[winners]
    _, following = words_around(words, ballots.slot_clip, 1)
    keys = (ballots.slot_clip * size + words) * size + following
    return _distinct(keys[(words > 0) & (following > 0)])


def _distinct(keys: Indices) -> Indices:
    return np.unique(keys, return_index=True)[0]


def _spell_pairs(ballots: Ballots, pairs: Indices) -> list[str]:
    halves = map(ballots.spell, np.divmod(pairs, len(ballots.vocabulary)))
    return list(map(" ".join, zip(*halves, strict=True)))
