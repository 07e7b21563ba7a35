"""Multiple sequence alignment by weighted A* search.

Naim, Gildea, Lasecki and Bigham, "Text alignment for real-time crowd captioning" (2013).

>>> align([["good", "day"], ["day"], ["god", "day"]], PARTIAL_CAPTIONS).columns
[(0, None, 0), (1, 0, 1)]
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from crowdscribe.errors import InputError
from crowdscribe.fusion.astar.pieces import Times, Words, pieces
from crowdscribe.fusion.astar.search import Problem, descend, pairwise_heuristic, search

_UNIT = 10_000  # the integer cost of replacing a word by one with nothing in common


@dataclass(frozen=True, slots=True)
class AstarSettings:
    """The defaults are the paper's. Replacing a word costs from 0 to 1, by edit distance."""

    heuristic_weight: float = 2.5  # w: the cost found is at most w times the least
    gap_open: float = 0.125  # the cost of a gap's first word
    gap_extend: float = 0.05  # and of each further one
    beam_seconds: float = 20.0  # no word goes beside or before one typed over this much earlier
    min_votes: int = 2  # a word that fewer people typed is dropped
    gap_vote: float = 0.0  # the weight of a gap's vote for no word, against 1 for a word's
    node_budget: int = 5_000  # nodes searched before the greedy fallback takes over

    def __post_init__(self) -> None:
        if not 1 <= self.heuristic_weight <= 100:
            raise InputError("the heuristic weight must be from 1 to 100")
        if not 0 <= self.gap_extend <= self.gap_open <= 10:
            raise InputError("gap costs must be from 0 to 10, and no more to extend than to open")
        others = (self.beam_seconds, self.min_votes, self.gap_vote, self.node_budget)
        if not all(value >= 0 for value in others):
            raise InputError("the beam, the votes and the node budget cannot be negative")


PARTIAL_CAPTIONS = AstarSettings()
WHOLE_TRANSCRIPTS = AstarSettings(
    heuristic_weight=1.2, gap_open=0.7, gap_extend=0.7, min_votes=1, gap_vote=0.7
)


@dataclass(frozen=True, slots=True)
class Alignment:
    """Each column has, for each sequence, the index of its word there or None."""

    columns: list[tuple[int | None, ...]]
    cost: float  # summed over all pairs of sequences
    bounded: bool  # within w of the least; False after the fallback, or if aligned in pieces


def align(sequences: Words, settings: AstarSettings, times: Times | None = None) -> Alignment:
    """`times` has the second at which each word was typed. The sequences' order does not matter."""
    order = sorted(
        range(len(sequences)), key=lambda i: (list(sequences[i]), list(times[i]) if times else [])
    )
    words = [sequences[i] for i in order]
    seconds = [times[i] for i in order] if times else None
    places = np.argsort(order)
    parts = [_align_piece(words, seconds, spans, settings) for spans in pieces(words, seconds)]
    return Alignment(
        [tuple(column[place] for place in places) for part in parts for column in part.columns],
        math.fsum(part.cost for part in parts),
        len(parts) == 1 and parts[0].bounded,
    )


def _align_piece(
    sequences: Words, times: Times | None, spans: Sequence[range], settings: AstarSettings
) -> Alignment:
    if len(spans) < 2 or not any(spans):
        return Alignment([(index,) for span in spans for index in span], 0, True)
    # Words found only in the longest sequence are numbered last, and never compared with each
    # other: one pasted essay then costs no table of its length squared.
    *shorter, _ = sorted(range(len(spans)), key=lambda i: len(spans[i]))
    compared = list(dict.fromkeys(sequences[i][index] for i in shorter for index in spans[i]))
    id_of = {word: number for number, word in enumerate(compared)}
    places = [(i, index) for i, span in enumerate(spans) for index in span]
    ids = [id_of.setdefault(sequences[i][index], len(id_of)) for i, index in places]
    distances = cdist(list(id_of), compared, scorer=Levenshtein.normalized_distance)
    problem = Problem(
        np.array(ids, np.int64),
        np.array([times[i][index] if times else 0 for i, index in places], np.float64),
        np.array([0, *accumulate(map(len, spans))], np.int64),
        np.rint(distances * _UNIT).astype(np.int32),
        round(settings.gap_open * _UNIT),
        round(settings.gap_extend * _UNIT),
        float(settings.beam_seconds),
    )
    heuristic = pairwise_heuristic(problem)
    budget = settings.node_budget
    moves, cost = search(problem, heuristic, float(settings.heuristic_weight), budget)
    if not (bounded := cost >= 0):
        moves, cost = descend(problem, heuristic)
    indices = np.cumsum(moves, axis=0, dtype=np.int64) + [span.start - 1 for span in spans]
    rows = np.where(moves, indices, -1).tolist()
    columns = [tuple(None if index < 0 else index for index in row) for row in rows]
    return Alignment(columns, cost / _UNIT, bounded)
