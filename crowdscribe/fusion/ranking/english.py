"""What the English dictionary and trigram model say about a block's words."""

from functools import cache, lru_cache

import numpy as np

from crowdscribe.engines.english import english_pronunciations, english_trigrams
from crowdscribe.fusion.align.ballots import (
    Ballots,
    Columns,
    Flags,
    Floats,
    Indices,
    sums,
    words_around,
)
from crowdscribe.text.ngrams.trigrams import END, START, UNKNOWN

COMMON_WORDS = 250  # each of these is a class of its own to the ranker
_ENDINGS = ("'s", "n't", "'d", "'ll", "ing", "ed", "ly", "er", "ss", "s", "e", "")
WORD_CLASSES = 1 + len(_ENDINGS) + COMMON_WORDS
_FOREIGN_SHARE = 0.3  # of the words, after one an answer for a name
_UNSEEN = -17.0  # stands for the log probability of a word that the model lacks


@cache
def _common_words() -> dict[str, int]:
    trigrams = english_trigrams()
    commonest = np.argsort(-trigrams.unigrams.log_probs, kind="stable")[:COMMON_WORDS]
    return {trigrams.words[word]: 1 + len(_ENDINGS) + rank for rank, word in enumerate(commonest)}


@lru_cache(maxsize=1 << 16)
def _describe(word: str) -> tuple[int, str]:
    """A word's class, and a letter for each of its phones if the dictionary has it."""
    ending = next(number for number, ending in enumerate(_ENDINGS, 1) if word.endswith(ending))
    phones = english_pronunciations().get(word, [()])[0]
    sound = "".join(chr(ord(phone[0]) * 128 + ord(phone[-1]) + len(phone)) for phone in phones)
    return _common_words().get(word, ending) if word else 0, sound


class English:
    def __init__(self, ballots: Ballots) -> None:
        self._ballots = ballots
        self._trigrams = english_trigrams()
        self._ids = self._trigrams.ids(ballots.vocabulary)
        self._start, self._end = self._trigrams.ids([START, END])
        classes, self.sounds = zip(*map(_describe, ballots.vocabulary), strict=True)
        self.classes = np.array(classes)
        self.in_dictionary = np.array(list(map(bool, self.sounds)))
        self._unigrams = np.where(
            self._ids == UNKNOWN, _UNSEEN, self._trigrams.unigrams.log_probs[self._ids]
        )
        self._unigrams[0] = 0

    def foreign_clips(self) -> Flags:
        """Those in which too many of the typed words are not in the dictionary."""
        ballots = self._ballots
        votes = ballots.tally() * (ballots.candidate_word > 0)
        unknown = votes * ~self.in_dictionary[ballots.candidate_word]
        typed, strange = (
            sums(ballots.candidate_clip, one, len(ballots.clips)) for one in (votes, unknown)
        )
        foreign: Flags = strange > _FOREIGN_SHARE * typed + ballots.answer_counts
        return foreign

    def word_columns(self) -> Columns:
        words = self._ballots.candidate_word
        return {
            "unigram": self._unigrams[words],
            "not_in_trigrams": (self._ids[words] == UNKNOWN) & (words > 0),
            "not_in_dictionary": ~self.in_dictionary[words] & (words > 0),
        }

    def own_context(self) -> tuple[Floats, Floats]:
        """Each vote's log probability within its answer, and that less its unigram's."""
        ballots = self._ballots
        first, second, _, _ = words_around(ballots.vote_word, ballots.vote_answer, 2)
        size = len(ballots.vocabulary)
        keys, numbers = np.unique(
            (first * size + second) * size + ballots.vote_word, return_inverse=True
        )
        words = keys % size
        logs = self._log_probs(keys // size**2, keys // size % size, words) * (words > 0)
        return logs[numbers], (logs - self._unigrams[words])[numbers]

    def context_columns(self, around: list[Indices]) -> Columns:
        """Each candidate between the two likeliest words on either side."""
        ballots = self._ballots
        first, second, third, fourth = around
        words = ballots.candidate_word
        spoken = words > 0
        before = np.where(spoken, second, first), np.where(spoken, words, second)
        own = self._log_probs(first, second, words) * spoken
        following = self._log_probs(*before, third)
        next_but_one = self._log_probs(before[1], third, fourth) * (third > 0)
        total = own + following + next_but_one
        return {
            "trigram": own,
            "trigram_lift": own - self._unigrams[words],
            "next_trigram_lift": following - self._unigrams[third],
            "last_trigram_lift": next_but_one - self._unigrams[fourth],
            "trigrams_below_best": ballots.below_best(total),
            "lifts_below_best": ballots.below_best(total - self._unigrams[words]),
        }

    def _log_probs(self, first: Indices, second: Indices, word: Indices) -> Floats:
        """Word 0 stands for the start of the clip in the history, and for its end as the word."""
        ids = self._ids
        logs = self._trigrams.log_probs(
            np.where(first > 0, ids[first], np.where(second > 0, self._start, UNKNOWN)),
            np.where(second > 0, ids[second], self._start),
            np.where(word > 0, ids[word], self._end),
        )
        return np.maximum(logs, _UNSEEN).astype(float)
