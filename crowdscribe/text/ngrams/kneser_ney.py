"""Interpolated modified Kneser-Ney smoothing.

Chen and Goodman, "An empirical study of smoothing techniques for language modeling" (1998).
"""

from collections.abc import Iterable, Sequence

import numpy as np

from crowdscribe.text.ngrams.trigrams import (
    END,
    NEVER,
    START,
    Ids,
    Logs,
    Ngrams,
    Trigrams,
    keys_of,
    windows,
)

_SMALL_TEXT_DISCOUNTS = np.array([0, 0.5, 1.0, 1.5])


def kneser_ney(sentences: Sequence[Sequence[str]], other_words: Iterable[str] = ()) -> Trigrams:
    """A model of the sentences. `other_words` are possible too, though they were never seen."""
    vocabulary = {word for sentence in sentences for word in sentence}.union(other_words)
    words = (START, END, *sorted(vocabulary - {START, END}))
    size = len(words)
    first, second, word = windows(sentences, {each: i for i, each in enumerate(words)})
    opening = first < 0
    triples, triple_counts = np.unique(
        keys_of([first, second, word], size)[~opening], return_counts=True
    )
    # A shorter n-gram counts the different words seen before it. Nothing comes before an opening.
    pairs, pair_counts = np.unique(
        np.append(triples // size, keys_of([second, word], size)[opening]), return_counts=True
    )
    word_counts = np.bincount(pairs // size, minlength=size)

    singles = np.arange(size)
    uniform = np.where(singles == words.index(START), 0, 1 / (size - 1))
    word_probs, _ = _smoothed(word_counts, np.zeros_like(singles), 1, uniform)
    pair_probs, word_backoffs = _smoothed(
        pair_counts, pairs % size, size, word_probs[pairs // size]
    )
    triple_probs, pair_backoffs = _smoothed(
        triple_counts,
        np.searchsorted(pairs, triples % size**2),
        len(pairs),
        pair_probs[np.searchsorted(pairs, triples // size)],
    )
    return Trigrams(
        words,
        Ngrams(singles, np.log(np.maximum(word_probs, np.exp(NEVER))), np.log(word_backoffs)),
        Ngrams(pairs, np.log(pair_probs), np.log(pair_backoffs)),
        Ngrams(triples, np.log(triple_probs), np.zeros(len(triples))),
    )


def _smoothed(counts: Ids, histories: Ids, history_count: int, shorter: Logs) -> tuple[Logs, Logs]:
    """Each n-gram's probability, and the share that each history leaves to the shorter one."""
    discounts = _discounts(counts)[np.minimum(counts, 3)]
    totals = np.bincount(histories, counts, history_count)
    freed = np.bincount(histories, discounts, history_count)
    shares = np.where(totals > 0, freed / np.maximum(totals, 1), 1)
    own = (counts - discounts) / np.maximum(totals, 1)[histories]
    return own + shares[histories] * shorter, shares


def _discounts(counts: Ids) -> Logs:
    """What is taken from a count of 0, 1, 2, and 3 or more."""
    times_seen = np.bincount(np.minimum(counts, 5), minlength=6)[1:5]
    if not times_seen.all():
        return _SMALL_TEXT_DISCOUNTS
    count = np.arange(1, 4)
    ratio = times_seen[0] / (times_seen[0] + 2 * times_seen[1])
    discounts = count - (count + 1) * ratio * times_seen[1:] / times_seen[:-1]
    return np.append(0, discounts) if (discounts > 0).all() else _SMALL_TEXT_DISCOUNTS
