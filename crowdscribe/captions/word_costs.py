"""A trigram model in the form that the compiled searches read: costs are negative logarithms."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crowdscribe.compiling import compiled
from crowdscribe.text.ngrams.trigrams import UNKNOWN, Trigrams

Integers = NDArray[np.int64]
Reals = NDArray[np.float64]
Singles = NDArray[np.float32]

UNSEEN = 15.0  # the cost of a word that the model lacks
_WITHOUT_MODEL = 6.5  # of any word, in a language with no model: about a trigram's mean


class WordCosts(NamedTuple):
    unigrams: Singles
    unigram_backoffs: Singles
    bigram_keys: Integers
    bigrams: Singles
    bigram_backoffs: Singles
    trigram_keys: Integers
    trigrams: Singles


@lru_cache(maxsize=4)
def word_costs(model: Trigrams | None) -> WordCosts:
    if model is None:
        keys, costs = np.zeros(0, np.int64), np.zeros(0, np.float32)
        return WordCosts(costs, costs, keys, costs, costs, keys, costs)
    return WordCosts(
        np.negative(model.unigrams.log_probs, dtype=np.float32),
        np.negative(model.unigrams.log_backoffs, dtype=np.float32),
        model.bigrams.keys,
        np.negative(model.bigrams.log_probs, dtype=np.float32),
        np.negative(model.bigrams.log_backoffs, dtype=np.float32),
        model.trigrams.keys,
        np.negative(model.trigrams.log_probs, dtype=np.float32),
    )


def model_ids(model: Trigrams | None, words: Sequence[str]) -> Integers:
    return model.ids(words) if model else np.full(len(words), UNKNOWN, np.int64)


@compiled()
def _place(keys: Integers, key: int) -> int:
    place = int(np.searchsorted(keys, key))
    return place if place < len(keys) and keys[place] == key else -1


@compiled()
def word_cost(model: WordCosts, first: int, second: int, word: int) -> float:
    """-ln P(word | first second), as `Trigrams.log_probs` gives it outside compiled code."""
    size = len(model.unigrams)
    if word < 0:
        return UNSEEN if size else _WITHOUT_MODEL
    if second < 0:
        return float(model.unigrams[word])
    pair = word * size + second
    bigram = _place(model.bigram_keys, pair)
    if bigram < 0:
        cost = float(model.unigrams[word] + model.unigram_backoffs[second])
    else:
        cost = float(model.bigrams[bigram])
    if first < 0:
        return cost
    trigram = _place(model.trigram_keys, pair * size + first) if bigram >= 0 else -1
    if trigram >= 0:
        return float(model.trigrams[trigram])
    history = _place(model.bigram_keys, second * size + first)
    return cost + float(model.bigram_backoffs[history]) if history >= 0 else cost
