from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe.fusion.align.edit_paths import cheapest_paths
from crowdscribe.fusion.align.word_network import merge_answers

INSERTING, OPENING = 5, 3
SIZES = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=4)


def every_path(slots, words):
    if not slots and not words:
        yield [(0, 0)]
    for slot, word in {(slots, words), (slots, 0), (0, words)} - {(0, 0)}:
        for path in every_path(slots - bool(slot), words - bool(word)):
            yield [*path, (slot, word)]


def cost(path, pairing, skipping):
    total = 0
    for (last_slot, last_word), (slot, word) in pairwise(path):
        if not word:
            total += skipping[slot] + (0 if last_slot and not last_word else OPENING)
        else:
            total += pairing[slot, word] if slot else INSERTING
    return total


@given(SIZES, st.integers(0, 1000))
def test_each_path_of_a_batch_is_as_cheap_as_brute_force_finds(sizes, seed):
    random = np.random.default_rng(seed)
    pairing = random.integers(0, 15, (len(sizes), 5, 5), np.int32)
    skipping = random.integers(0, 6, (len(sizes), 5), np.int32)
    slots, words, lengths = cheapest_paths(pairing, skipping, INSERTING, OPENING, sizes)
    for clip, size in enumerate(sizes):
        path = list(zip(slots[clip], words[clip], strict=True))[: lengths[clip] + 1]
        paths = list(every_path(*size))
        assert path in paths
        costs = pairing[clip], skipping[clip]
        assert cost(path, *costs) == min(cost(other, *costs) for other in paths)


ANSWERS = st.lists(st.lists(st.sampled_from(["a", "an", "cat", "cart"]), max_size=6), min_size=1)


@given(st.lists(ANSWERS, min_size=1, max_size=4))
def test_rows_spell_out_their_answers_whatever_else_is_in_the_batch(clips):
    for answers, rows in zip(clips, merge_answers(clips), strict=True):
        assert [list(filter(None, row)) for row in rows] == answers
        assert all(map(any, zip(*rows, strict=True)))
        assert [rows] == merge_answers([answers])
