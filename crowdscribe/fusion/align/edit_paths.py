"""Cheapest edit paths between slots and words, for many clips at once.

Needleman and Wunsch's (1970) table, with Gotoh's (1982) charge for opening a run of skipped slots.
It is filled a row at a time across all the clips, so numpy is fast enough and nothing is compiled.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int32]

_UNREACHABLE = 1 << 29

# A cell's move is made of these bits. With none of them, it pairs the slot with the word.
_SKIP, _INSERT, _RUN_GOES_ON, _IN_RUN, _STAY = 1, 2, 4, 8, 16
_MOVES = np.arange(2 * _STAY)
_INSERTS = _MOVES & (_INSERT | _IN_RUN) == _INSERT
_SKIPS = ~_INSERTS & (_MOVES & (_SKIP | _IN_RUN) > 0)
_TAKES_SLOT = ~_INSERTS * (_MOVES < _STAY) * 1
_TAKES_WORD = ~_SKIPS * (_MOVES < _STAY) * 1
_RUN_AFTER = np.where(_SKIPS & (_MOVES & _RUN_GOES_ON > 0), _IN_RUN, 0).astype(np.uint8)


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

    return _trace(moves, np.array(sizes))


def _trace(moves: NDArray[np.uint8], sizes: Integers) -> tuple[Integers, Integers, list[int]]:
    """Follows all the paths back together. One that has reached (0, 0) stays there."""
    clips, rows, columns = moves.shape
    moves[:, 0, 0] = _STAY
    origins = np.arange(clips) * rows * columns
    cell = origins + sizes[:, 0] * columns + sizes[:, 1]
    strides = _TAKES_SLOT * columns + _TAKES_WORD
    flat = moves.ravel()
    run = np.zeros(clips, np.uint8)
    cells, taken = [], []
    while (move := flat.take(cell)).min() < _STAY:
        move |= run
        cells.append(cell)
        taken.append(move)
        cell = cell - strides.take(move)
        run = _RUN_AFTER.take(move)

    backwards = np.array(taken, np.uint8).reshape(-1, clips)
    slots, words = np.divmod(np.array(cells, np.intp).reshape(-1, clips) - origins, columns)
    step, clip = np.nonzero(backwards < _STAY)
    lengths = np.bincount(clip, minlength=clips)
    steps = np.zeros((2, clips, len(taken) + 1), np.int32)
    for path, places, takes in zip(steps, (slots, words), (_TAKES_SLOT, _TAKES_WORD), strict=True):
        path[clip, lengths[clip] - step] = (places * takes[backwards])[step, clip]
    return steps[0], steps[1], lengths.tolist()
