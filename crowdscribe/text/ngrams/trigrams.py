"""A back-off trigram model (Katz, 1987) in sorted arrays, for many look-ups at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

START = "<s>"
END = "</s>"
UNKNOWN = -1
MAX_WORDS = 2_000_000  # three ids must fit one 64-bit key
NEVER = -99 * np.log(10)  # the customary log probability of <s>, which is only ever a history

Ids = NDArray[np.int64]
Logs = NDArray[np.floating]


@dataclass(frozen=True, eq=False)
class Ngrams:
    """The n-grams of one length, sorted by key, with natural logarithms."""

    keys: Ids
    log_probs: Logs
    log_backoffs: Logs  # of each n-gram as a history

    def find(self, keys: Ids) -> tuple[Ids, Ids]:
        """The indices in `keys` of those that are listed, and the index of each in this list."""
        if not len(self.keys):
            return keys[:0], keys[:0]
        order = np.flatnonzero(keys >= 0)
        order = order[np.argsort(keys[order])]  # Searching in order is several times faster.
        wanted = keys[order]
        places = np.minimum(np.searchsorted(self.keys, wanted), len(self.keys) - 1)
        listed = self.keys[places] == wanted
        return order[listed], places[listed]


NO_NGRAMS = Ngrams(np.zeros(0, np.int64), np.zeros(0), np.zeros(0))


def keys_of(columns: Sequence[Ids], size: int) -> Ids:
    """One number for each n-gram. It sorts by the last word first, as Sphinx's files do."""
    keys = columns[-1]
    for column in columns[-2::-1]:
        keys = keys * size + column
    return keys


def columns_of(keys: Ids, length: int, size: int) -> list[Ids]:
    """The word ids of n-grams, in reading order: the reverse of `keys_of`."""
    return [keys // size**place % size for place in range(length)]


@dataclass(frozen=True, eq=False)
class Trigrams:
    """A word's id is its index in `words`. Every trigram's last two words are a listed bigram."""

    words: tuple[str, ...]
    unigrams: Ngrams
    bigrams: Ngrams
    trigrams: Ngrams

    @cached_property
    def id_of(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def ids(self, words: Iterable[str]) -> Ids:
        id_of = self.id_of
        return np.array([id_of.get(word, UNKNOWN) for word in words], np.int64)

    def log_probs(self, first: Ids, second: Ids, word: Ids) -> Logs:
        """ln P(word | first second). A history ends at UNKNOWN; an UNKNOWN word gives -inf."""
        first, second, word = (np.asarray(ids, np.int64) for ids in (first, second, word))
        size = len(self.words)
        # A key of -1 matches nothing.
        pairs = np.where((second < 0) | (word < 0), -1, keys_of([second, word], size))
        histories = np.where((first < 0) | (second < 0), -1, keys_of([first, second], size))
        triples = np.where((first < 0) | (pairs < 0), -1, pairs * size + first)

        logs = np.where(word < 0, -np.inf, self.unigrams.log_probs[word]).astype(np.float64)
        logs += np.where(second < 0, 0, self.unigrams.log_backoffs[second])
        listed, places = self.bigrams.find(pairs)
        logs[listed] = self.bigrams.log_probs[places]
        found, places = self.bigrams.find(histories)
        logs[found] += self.bigrams.log_backoffs[places]
        longer, places = self.trigrams.find(triples[listed])
        logs[listed[longer]] = self.trigrams.log_probs[places]
        return logs

    def log_prob(self, history: Sequence[str], word: str) -> float:
        """One look-up. For many, `log_probs` is far faster."""
        ids = np.concatenate([[UNKNOWN, UNKNOWN], self.ids([*history[-2:], word])])
        return float(self.log_probs(ids[-3:-2], ids[-2:-1], ids[-1:])[0])

    def text_log_probs(self, sentences: Iterable[Sequence[str]]) -> Logs:
        """The log probability of each word of each sentence, and of each sentence's end."""
        return self.log_probs(*windows(sentences, self.id_of))


def windows(sentences: Iterable[Sequence[str]], id_of: dict[str, int]) -> tuple[Ids, Ids, Ids]:
    """Each word and each sentence's end, with the two ids before it."""
    start, end = id_of[START], id_of[END]
    first: list[int] = []
    second: list[int] = []
    word: list[int] = []
    for sentence in sentences:
        ids = [UNKNOWN, start, *(id_of.get(each, UNKNOWN) for each in sentence), end]
        first += ids[:-2]
        second += ids[1:-1]
        word += ids[2:]
    return np.array(first, np.int64), np.array(second, np.int64), np.array(word, np.int64)
