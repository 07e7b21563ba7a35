"""A text's probability and times under a token-and-duration transducer (Xu et al., 2023).

Row u of the lattice has the frames at which u tokens have been emitted. Each step emits the next
token or a blank, and moves on by a duration of its own choice.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

_TINY = 1e-30
_SLACK = 1  # frames, around where the model's own reading has a token
_WIDEST = 40  # frames, to either side of where an even pace would put a token


class Cell(NamedTuple):
    token: float  # the probabilities at one frame of one row
    blank: float
    durations: Sequence[float]


class Path(NamedTuple):
    probability: float
    emissions: tuple[tuple[int, int], ...]  # each token's frame and duration


def bands(anchors: Sequence[int | None], frames: int) -> list[range]:
    """The frames that are worth scoring in each row, given those at which some tokens lie."""
    known = [(-1, 0), *((at, frame) for at, frame in enumerate(anchors) if frame is not None)]
    known.append((len(anchors), frames))
    earliest, latest = [0], []
    for (first, start), (last, stop) in pairwise(known):
        for at in range(first + 1, last):
            even = start + (stop - start) * (at - first) // (last - first)
            earliest.append(max(start - _SLACK, even - _WIDEST))
            latest.append(min(stop + _SLACK, even + _WIDEST))
        earliest.append(stop - _SLACK)
        latest.append(stop + _SLACK)
    return [
        range(min(max(start, 0), frames - 1), min(stop + 1, frames))
        for start, stop in zip(earliest, latest, strict=False)
    ]


def forward(
    rows: Iterable[tuple[range, Sequence[Cell]]], durations: Sequence[int], frames: int
) -> tuple[list[float], Path] | None:
    """Each token's log probability given those before it, then the end's; and the best path."""
    *emitting, last = rows
    total, best = {0: 1.0}, {0: Path(1.0, ())}
    log_probs = []
    for band, cells in emitting:
        _add_blanks(total, best, band, cells, durations)
        next_total: dict[int, float] = {}
        next_best: dict[int, Path] = {}
        for frame, cell in zip(band, cells, strict=True):
            for duration, share in zip(durations, cell.durations, strict=True):
                if frame in total:
                    step, goal = max(cell.token, _TINY) * share, frame + duration
                    next_total[goal] = next_total.get(goal, 0) + total[frame] * step
                    _offer(next_best, goal, best[frame], step, ((frame, duration),))
        if not (emitted := sum(next_total.values())):
            return None
        log_probs.append(math.log(emitted))
        total = {frame: mass / emitted for frame, mass in next_total.items()}
        best = {at: Path(one / emitted, path) for at, (one, path) in next_best.items()}
    _add_blanks(total, best, *last, durations)
    ends = [frame for frame in total if frame >= frames]
    if not (ended := sum(total[frame] for frame in ends)):
        return None
    return [*log_probs, math.log(ended)], max(best[frame] for frame in ends)


def _add_blanks(
    total: dict[int, float],
    best: dict[int, Path],
    band: range,
    cells: Sequence[Cell],
    durations: Sequence[int],
) -> None:
    for frame, cell in zip(band, cells, strict=True):
        if frame in total:
            for duration, share in zip(durations, cell.durations, strict=True):
                step, goal = max(cell.blank, _TINY) * share, frame + max(duration, 1)
                total[goal] = total.get(goal, 0) + total[frame] * step
                _offer(best, goal, best[frame], step, ())


def _offer(
    best: dict[int, Path], goal: int, path: Path, step: float, more: tuple[tuple[int, int], ...]
) -> None:
    if goal not in best or path.probability * step > best[goal].probability:
        best[goal] = Path(path.probability * step, path.emissions + more)
