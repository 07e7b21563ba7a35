"""Cuts long sequences into pieces, since the aligner's tables grow with the length squared."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np
from rapidfuzz.distance import Indel

Item = TypeVar("Item")
Words = Sequence[Sequence[str]]
Times = Sequence[Sequence[float]]

MAX_WORD_PAIRS = 4_000_000  # from different sequences, in one piece
_SHORTEST_CUT = 8


def pieces(sequences: Words, times: Times | None) -> Iterator[list[range]]:
    """Each piece, in order, as a range of each sequence."""
    waiting = [[range(len(words)) for words in sequences]]
    while waiting:
        spans = waiting.pop()
        lengths = [len(span) for span in spans]
        word_pairs = (sum(lengths) ** 2 - sum(length**2 for length in lengths)) // 2
        if word_pairs <= MAX_WORD_PAIRS or max(lengths) < _SHORTEST_CUT:
            yield spans
            continue
        cuts = _at_a_pause(_parts(times, spans)) if times else []
        if not 0 < sum(cuts) < sum(lengths):
            cuts = _where_most_agree(_parts(sequences, spans))
        waiting.append([span[cut:] for span, cut in zip(spans, cuts, strict=True)])
        waiting.append([span[:cut] for span, cut in zip(spans, cuts, strict=True)])


def _parts(sequences: Sequence[Sequence[Item]], spans: list[range]) -> list[Sequence[Item]]:
    return [items[span.start : span.stop] for items, span in zip(sequences, spans, strict=True)]


def _at_a_pause(times: Times) -> list[int]:
    """Cuts at the longest time in the middle third in which nobody typed."""
    merged = sorted(time for typed in times for time in typed)
    middle = merged[len(merged) // 3 : 2 * len(merged) // 3]
    _, resumed = max(pairwise(middle), key=lambda pause: pause[1] - pause[0])
    return [bisect_left(typed, resumed) for typed in times]


def _where_most_agree(sequences: Words) -> list[int]:
    """Cuts where the others best match the middle third of one long, typical sequence."""
    longest = max(map(len, sequences))
    candidates = [words for words in sequences if 2 * len(words) >= longest]
    guide = max(candidates, key=lambda words: sum(Indel.similarity(words, o) for o in sequences))
    agreement = np.zeros(len(guide) + 1)
    places = np.zeros((len(sequences), len(guide) + 1), np.int64)
    for row, words in zip(places, sequences, strict=True):
        for start, other_start, size in Indel.editops(guide, words).as_matching_blocks():
            inside = np.arange(size + 1)
            row[start : start + size + 1] = other_start + inside
            agreement[start : start + size + 1] += np.minimum(np.minimum(inside, size - inside), 3)
    first = len(guide) // 3
    cut = first + int(agreement[first : len(guide) - first].argmax())
    cuts = [int(row[: cut + 1].max()) for row in places]
    # Far shorter sequences may match the guide only by chance, so they stay whole and together.
    short = [i for i, words in enumerate(sequences) if 4 * len(words) < len(guide)]
    before = sum(2 * cuts[i] - len(sequences[i]) for i in short) >= 0
    for i in short:
        cuts[i] = len(sequences[i]) if before else 0
    return cuts
