"""Mixes two back-off models into one, as in Stolcke, "SRILM" (2002).

An n-gram that either model lists gets exactly the mixed probability. The back-off weights are then
set so that every distribution sums to 1.
"""

import numpy as np

from crowdscribe.text.ngrams.trigrams import (
    NEVER,
    UNKNOWN,
    Ids,
    Logs,
    Ngrams,
    Trigrams,
    columns_of,
    keys_of,
)

_NEGLIGIBLE = 1e-9
_LOOK_UPS_AT_ONCE = 200_000


def interpolate(base: Trigrams, other: Trigrams, weight: float) -> Trigrams:
    """`weight` is the other model's share. Its new words come after the base model's."""
    words = (*base.words, *(word for word in other.words if word not in base.id_of))
    size = len(words)
    id_of = {word: index for index, word in enumerate(words)}
    listed: dict[int, list[Ids]] = {2: [], 3: []}
    for model in (base, other):
        new_ids = np.array([id_of[word] for word in model.words])
        for length, ngrams in ((2, model.bigrams), (3, model.trigrams)):
            columns = columns_of(ngrams.keys, length, len(model.words))
            listed[length].append(keys_of([new_ids[column] for column in columns], size))
    triples = _distinct(listed[3])
    # A trigram's history must be listed too, to hold its back-off weight.
    pairs = _distinct([*listed[2], triples % size**2])
    del listed

    def mixed(keys: Ids, length: int) -> Logs:
        ours, theirs = (_probabilities(model, words, keys, length) for model in (base, other))
        return (1 - weight) * ours + weight * theirs

    singles = np.arange(size)
    word_probs = mixed(singles, 1)
    word_probs /= word_probs.sum()
    pair_probs, word_backoffs = _normalised(
        mixed(pairs, 2), pairs % size, size, word_probs[pairs // size]
    )
    triple_probs, pair_backoffs = _normalised(
        mixed(triples, 3),
        np.searchsorted(pairs, triples % size**2),
        len(pairs),
        pair_probs[np.searchsorted(pairs, triples // size)],
    )
    return Trigrams(
        words,
        Ngrams(singles, _logs(word_probs), _logs(word_backoffs)),
        Ngrams(pairs, _logs(pair_probs), _logs(pair_backoffs)),
        Ngrams(triples, _logs(triple_probs), np.zeros(len(triples))),
    )


def best_weight(base_logs: Logs, other_logs: Logs) -> float:
    """The other model's share, in hundredths, that makes held-out words likeliest."""
    known = np.isfinite(base_logs) | np.isfinite(other_logs)
    ours, theirs = np.exp(base_logs[known]), np.exp(other_logs[known])
    weights = np.arange(1, 100) / 100
    return float(max(weights, key=lambda w: float(np.log((1 - w) * ours + w * theirs).sum())))


def _distinct(parts: list[Ids]) -> Ids:
    keys = np.sort(np.concatenate(parts))  # np.unique hashes, which is far slower on millions
    return keys[np.diff(keys, prepend=-1) > 0]


def _probabilities(model: Trigrams, words: tuple[str, ...], keys: Ids, length: int) -> Logs:
    own_ids = model.ids(words)
    probabilities = np.empty(len(keys))
    for start in range(0, len(keys), _LOOK_UPS_AT_ONCE):
        part = slice(start, start + _LOOK_UPS_AT_ONCE)
        columns = [own_ids[column] for column in columns_of(keys[part], length, len(words))]
        no_history = [np.full_like(columns[0], UNKNOWN)] * (3 - length)
        probabilities[part] = np.exp(model.log_probs(*no_history, *columns))
    return probabilities


def _normalised(
    probabilities: Logs, histories: Ids, history_count: int, shorter: Logs
) -> tuple[Logs, Logs]:
    """The n-grams' probabilities, and each history's back-off weight."""
    listed = np.bincount(histories, probabilities, history_count)
    unlisted_in_shorter = 1 - np.bincount(histories, shorter, history_count)
    # A history may list every word, and one from another toolkit may list more than 1 in all.
    full = (1 - listed < _NEGLIGIBLE) | (unlisted_in_shorter < _NEGLIGIBLE)
    backoffs = np.where(full, _NEGLIGIBLE, (1 - listed) / np.where(full, 1, unlisted_in_shorter))
    return probabilities / np.where(full, listed, 1)[histories], backoffs


def _logs(probabilities: Logs) -> Logs:
    logs: Logs = np.log(np.maximum(probabilities, np.exp(NEVER)))
    return logs
