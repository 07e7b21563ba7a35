"""Finds which phones each letter of a dictionary stands for: none, one or two.

Viterbi training, after Black, Lenzo and Pagel, "Issues in building general letter to sound
rules" (1998), but started from where letters and phones occur and not from a hand-made table.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.int64]
Table = NDArray[np.float64]

_ROUNDS = 4


def align_letters(
    words: Sequence[tuple[list[int], list[int]]], letter_count: int, phone_count: int
) -> list[tuple[Codes, Codes]]:
    """Words' letters and the sound of each, in one pair of arrays for each shape of word.

    Letters and phones are numbered from 1. A sound is 0, or a phone, or for two phones
    first * (phone_count + 1) + second. Words with over two phones a letter are left out.
    """
    by_shape = defaultdict(list)
    for spelled, said in words:
        if len(said) <= 2 * len(spelled):
            by_shape[len(spelled), len(said)].append(spelled + said)
    groups = [np.hsplit(np.array(rows), [shape[0]]) for shape, rows in sorted(by_shape.items())]
    base = phone_count + 1
    scores = _first_scores(groups, letter_count + 1, base)
    for _ in range(_ROUNDS):
        aligned = [
            (letters, _best_sounds(letters, phones, scores, base)) for letters, phones in groups
        ]
        counts = np.full(scores.shape, 1e-3)
        for letters, sounds in aligned:
            np.add.at(counts, (letters, sounds), 1)
        scores = np.log(counts / counts.sum(axis=1, keepdims=True))
    return aligned


def _first_scores(groups: list[list[Codes]], letter_codes: int, base: int) -> Table:
    """A letter probably stands for a phone that is about as far through the same words."""
    near = np.full((letter_codes, base), 1e-3)
    for letters, phones in groups:
        for place in range(letters.shape[1]):
            nearest = int((place + 0.5) * phones.shape[1] / letters.shape[1])
            np.add.at(near, (letters[:, place], phones[:, nearest]), 1)
    single = np.log(near / near.sum(axis=1, keepdims=True))
    scores: Table = (single[:, :, None] + single[:, None, :] - 2).reshape(letter_codes, -1)
    scores[:, :base] = single
    scores[:, 0] = -3
    return scores


def _best_sounds(letters: Codes, phones: Codes, scores: Table, base: int) -> Codes:
    count, length = letters.shape
    # endings[k][:, j] is the sound of the k phones that end just before phone j.
    endings = np.zeros((3, count, phones.shape[1] + 1), np.int64)
    endings[1, :, 1:] = phones
    endings[2, :, 2:] = phones[:, :-1] * base + phones[:, 1:]
    best = np.full(endings.shape[1:], -np.inf)
    best[:, 0] = 0
    taken = []
    for place in range(length):
        options = np.full(endings.shape, -np.inf)
        options[0], options[1, :, 1:], options[2, :, 2:] = best, best[:, :-1], best[:, :-2]
        # Rounded, so that the two ways to align a doubled letter tie exactly and one always wins.
        options += np.round(scores[letters[:, place, None], endings] * 1024)
        taken.append(options.argmax(axis=0))
        best = options.max(axis=0)
    sounds = np.zeros_like(letters)
    rows, end = np.arange(count), np.full(count, phones.shape[1])
    for place in reversed(range(length)):
        step = taken[place][rows, end]
        sounds[:, place] = endings[step, rows, end]
        end -= step
    return sounds
