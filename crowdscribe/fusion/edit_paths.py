"""Cheapest edit paths between slots and words, for many clips at once.

Needleman and Wunsch's (1970) table, with Gotoh's (1982) charge for opening a run of skipped slots.
It is filled a row at a time across all the clips, so numpy is fast enough and nothing is compiled.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int32]

_SKIP, _INSERT, _RUN_GOES_ON = 1, 2, 4
_UNREACHABLE = 1 << 29


def cheapest_paths(
    pairing: Integers,
    skipping: Integers,
    inserting: int,
    opening: int,
    sizes: Sequence[tuple[int, int]],
) -> tuple[Integers, Integers, list[int]]:
    """The slot and the word at each step of each clip's path, and the paths' lengths.

    The costs are `pairing[clip, slot, word]` and `skipping[clip, slot]`, padded past each clip's
    `sizes` (slots, words). Slots and words count from 1, in the costs and in the result; 0 is
    "none". Step 0 of every path is (0, 0), so the result can index the next round's arrays.
    """
    clips, rows, columns = pairing.shape
    # With the cost of inserting every word taken out, insertions are a running minimum.
    pairing = pairing - inserting
    moves = np.full((clips, rows, columns), _INSERT, np.uint8)
    total = np.zeros((clips, columns), np.int32)
    skipped = np.full((clips, columns), _UNREACHABLE, np.int32)
    paired = skipped.copy()
    for slot in range(1, rows):
        np.add(total[:, :-1], pairing[:, slot, 1:], out=paired[:, 1:])
        total += opening
        run_goes_on = skipped <= total
        skipped = np.minimum(skipped, total) + skipping[:, slot, None]
        arrived = np.minimum(paired, skipped)
        total = np.minimum.accumulate(arrived, axis=1)
        moves[:, slot] = (
            (skipped <= paired).view(np.uint8) * _SKIP
            + (total < arrived).view(np.uint8) * _INSERT
            + run_goes_on.view(np.uint8) * _RUN_GOES_ON
        )

    paths = [_trace(moves[clip].tobytes(), columns, *size) for clip, size in enumerate(sizes)]
    lengths = [len(slots) for slots, _ in paths]
    steps = np.zeros((2, clips, max(lengths) + 1), np.int32)
    for clip, path in enumerate(paths):
        steps[:, clip, lengths[clip] : 0 : -1] = path
    return steps[0], steps[1], lengths


def _trace(moves: bytes, columns: int, slot: int, word: int) -> tuple[list[int], list[int]]:
    """One path, last step first."""
    slots, words = [], []
    in_run = 0
    while slot or word:
        move = moves[slot * columns + word]
        if move & _INSERT and not in_run:
            slots.append(0)
            words.append(word)
            word -= 1
        elif in_run or move & _SKIP:
            slots.append(slot)
            words.append(0)
            slot -= 1
            in_run = move & _RUN_GOES_ON
        else:
            slots.append(slot)
            words.append(word)
            slot -= 1
            word -= 1
    return slots, words
