"""ROVER's word transition network (Fiscus, 1997): answers are merged one by one into slots.

Words that are spelled alike are cheaper to put in one slot, so a misspelling faces the word
that was meant.

>>> merge_answers([[["a", "cat", "sat"], ["cats", "sat"]]])
[[['a', 'cat', 'sat'], ['', 'cats', 'sat']]]
"""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby, zip_longest

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from crowdscribe.fusion.align.edit_paths import Integers, cheapest_paths

Words = Sequence[str]
Rows = list[list[str]]  # one row per answer, one column per slot; "" where the answer has no word

_UNLIKE = 40  # the cost of any two different words; the rest of 100 goes by their spelling
_GAP = 70
_OPENING = 20
_CELLS_IN_A_BATCH = 150_000
_LONGEST_PIECE = 240


def central_first(answers: Sequence[Words]) -> list[int]:
    """Positions, from the answer nearest to the others. Ties go by the words, not by position."""
    coded = _as_strings(answers)
    distances = cdist(coded, coded, scorer=Levenshtein.distance).sum(axis=1).tolist()
    return sorted(range(len(answers)), key=lambda at: (distances[at], -len(coded[at]), answers[at]))


def merge_answers(clips: Sequence[Sequence[Words]]) -> list[Rows]:
    """Each clip's answers, merged in the order given."""
    cut = [list(_pieces(answers)) for answers in clips]
    pieces = list(chain.from_iterable(cut))
    merged: dict[int, Rows] = {}
    for batch in _batches(pieces):
        merged.update(zip(batch, _merge_batch([pieces[at] for at in batch]), strict=True))
    in_order = (merged[at] for at in range(len(pieces)))
    networks = []
    for clip in cut:
        rows = next(in_order)
        for _ in clip[1:]:
            for row, more in zip(rows, next(in_order), strict=True):
                row += more
        networks.append(rows)
    return networks


def _as_strings(answers: Sequence[Words]) -> list[str]:
    """One character for each word: rapidfuzz compares strings fastest, and exactly."""
    distinct = dict.fromkeys(chain.from_iterable(answers))
    letters = dict(zip(distinct, map(chr, range(len(distinct))), strict=True))
    return ["".join(map(letters.__getitem__, words)) for words in answers]


def _pieces(answers: Sequence[Words]) -> Iterator[Sequence[Words]]:
    """A long clip is cut where its answers agree, so that time and memory stay near linear."""
    if max(map(len, answers)) <= _LONGEST_PIECE:
        yield answers
        return
    slots = _rough_slots(answers)
    start = 0
    while start < len(slots):
        stop = start + _LONGEST_PIECE
        if stop < len(slots):
            stop = max(
                range(stop - _LONGEST_PIECE // 2, stop),
                key=lambda cut: sum(_agreement(slot) for slot in slots[cut - 1 : cut + 1]),
            )
        piece = slots[start:stop]
        yield [[slot[row] for slot in piece if row in slot] for row in range(len(answers))]
        start = stop


def _agreement(slot: dict[int, str]) -> int:
    return len(slot) - len(set(slot.values()))


def _rough_slots(answers: Sequence[Words]) -> list[dict[int, str]]:
    """Slots by plain edit distance to each one's first word. A slot maps a row to its word."""
    slots: list[dict[int, str]] = []
    for row, words in enumerate(answers):
        leaders = [next(iter(slot.values())) for slot in slots]
        grown = []
        for edit in Levenshtein.opcodes(*_as_strings([leaders, words])):
            faced = zip_longest(
                slots[edit.src_start : edit.src_end], words[edit.dest_start : edit.dest_end]
            )
            for slot, word in faced:
                grown.append((slot or {}) | ({row: word} if word else {}))
        slots = grown
    return slots


def _batches(pieces: Sequence[Sequence[Words]]) -> Iterator[list[int]]:
    """Pieces with as many answers and of like length go together, to waste little on padding."""
    sizes = sorted((len(piece), max(map(len, piece)), at) for at, piece in enumerate(pieces))
    for _, alike in groupby(sizes, key=lambda size: size[0]):
        batch: list[int] = []
        for count, longest, at in alike:
            if batch and len(batch) * (longest + count) ** 2 > _CELLS_IN_A_BATCH:
                yield batch
                batch = []
            batch.append(at)
        yield batch


def _merge_batch(pieces: Sequence[Sequence[Words]]) -> list[Rows]:
    vocabularies = [list(dict.fromkeys(chain([""], *piece))) for piece in pieces]
    distances = _word_distances(vocabularies)
    words = _numbered(pieces, vocabularies)
    clip = np.arange(len(pieces))[:, None]

    # Slot 0 stays empty: a new slot starts as a copy of it.
    grid = words[:, 0, :, None]
    lengths = [len(piece[0]) for piece in pieces]
    summed = nearest = distances[clip, words[:, 0]]  # [clip, slot, any word of the clip]
    for row in range(1, words.shape[1]):
        sizes = [(slots, len(piece[row])) for slots, piece in zip(lengths, pieces, strict=True)]
        new = words[:, row, : 1 + max(size[1] for size in sizes)]
        # Half by the slot's nearest member, half by its mean one.
        costs = summed + row * nearest
        pairing = costs.transpose(0, 2, 1)[clip, new].transpose(0, 2, 1)
        slots, places, lengths = cheapest_paths(
            pairing, costs[:, :, 0], 2 * row * _GAP, 2 * row * _OPENING, sizes
        )
        placed = new[clip, places]
        grid = np.concatenate([grid[clip, slots], placed[:, :, None]], axis=2)
        added = distances[clip, placed]
        summed = summed[clip, slots] + added
        nearest = np.minimum(nearest[clip, slots], added)
    return [
        np.array(vocabulary, object)[numbers[1 : length + 1].T].tolist()
        for vocabulary, numbers, length in zip(vocabularies, grid, lengths, strict=True)
    ]


def _word_distances(vocabularies: Sequence[Words]) -> Integers:
    size = max(map(len, vocabularies))
    unlike = np.zeros((len(vocabularies), size, size), np.float32)
    for table, words in zip(unlike, vocabularies, strict=True):
        table[: len(words), : len(words)] = cdist(
            words, words, scorer=Levenshtein.normalized_distance
        )
    unlike *= 100 - _UNLIKE
    unlike += _UNLIKE
    distances: Integers = np.rint(unlike, out=unlike).astype(np.int32)
    distances[:, 0, :] = distances[:, :, 0] = _GAP
    distances[:, range(size), range(size)] = 0
    return distances


def _numbered(pieces: Sequence[Sequence[Words]], vocabularies: Sequence[Words]) -> Integers:
    """[clip, answer, place]: each word's position in its clip's vocabulary, from place 1 on."""
    lengths = np.array([list(map(len, piece)) for piece in pieces])
    numbers: list[int] = []
    for piece, vocabulary in zip(pieces, vocabularies, strict=True):
        number_of = dict(zip(vocabulary, range(len(vocabulary)), strict=True))
        numbers += map(number_of.__getitem__, chain.from_iterable(piece))
    words = np.zeros((*lengths.shape, lengths.max() + 1), np.int32)
    words[:, :, 1:][np.arange(lengths.max()) < lengths[:, :, None]] = numbers
    return words
