"""Weighted A* with the trigram inside it: section 3.4 of the paper in fusion/astar.py.

The caption is one more row of the alignment, and a node is a position in each sequence with the
caption's last two words. A path costs each sequence's alignment with the caption, plus the
weighted cost of the caption's words under the trigram, less a reward for each of them.
"""

import heapq
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from crowdscribe.captions.word_costs import Integers, WordCosts, model_ids, word_cost, word_costs
from crowdscribe.compiling import compiled
from crowdscribe.fusion.astar.alignment import AstarSettings
from crowdscribe.fusion.astar.pieces import Times, Words, pieces
from crowdscribe.fusion.astar.search import Heuristic, Problem, pairwise_heuristic
from crowdscribe.fusion.astar.vote import VotedColumn
from crowdscribe.text.ngrams.trigrams import Trigrams

_UNIT = 10_000
_HASH_MULTIPLIER = 0x5851F42D4C957F2D
_NODES_PER_WORD = 150  # beyond these, the search takes the best child each time
_NO_WORD = -1


@dataclass(frozen=True, slots=True)
class TrigramWeights:
    """The paper gives no values. These did best on the two talks used for tuning."""

    language: float = 0.01
    reward: float = 0.13  # for each word, with seven typists; it grows with their number
    spurious: float = 0.26  # a typed word that the caption lacks, where a typist's gaps are cheap


class _Terms(NamedTuple):
    ids: Integers  # of the words, in the language model
    language: float
    reward: float
    spurious: float
    heuristic_weight: float
    min_votes: int


def fuse_with_trigram(
    sequences: Words,
    times: Times,
    settings: AstarSettings,
    model: Trigrams | None,
    weights: TrigramWeights = TrigramWeights(),
) -> list[VotedColumn]:
    columns = []
    for spans in pieces(sequences, times):
        typed = [own[span.start : span.stop] for own, span in zip(sequences, spans, strict=True)]
        words = list(chain.from_iterable(typed))
        vocabulary, numbers = np.unique(words, return_inverse=True)
        names = vocabulary.tolist()
        distances = cdist(names, names, scorer=Levenshtein.normalized_distance)
        problem = Problem(
            numbers,
            np.array([times[i][at] for i, span in enumerate(spans) for at in span], np.float64),
            np.array([0, *accumulate(map(len, spans))]),
            np.rint(distances * _UNIT).astype(np.int32),
            round(settings.gap_open * _UNIT),
            round(settings.gap_extend * _UNIT),
            float(settings.beam_seconds),
        )
        terms = _Terms(
            model_ids(model, names),
            weights.language * _UNIT,
            weights.reward * _UNIT * len(spans) / 7,
            weights.spurious * _UNIT,
            float(settings.heuristic_weight),
            settings.min_votes,
        )
        path, written = _search(problem, pairwise_heuristic(problem), word_costs(model), terms)
        for before, after, word in zip(path[:-1], path[1:], written[1:], strict=True):
            column = tuple(words[a] if b > a else None for a, b in zip(before, after, strict=True))
            winner = None if word == _NO_WORD else names[word]
            columns.append(VotedColumn(column, winner, column.count(winner) / len(column)))
    return columns


@compiled()
def _estimate(problem: Problem, heuristic: Heuristic, at: Integers) -> float:
    """A pair is no further apart than both are from the caption, and each is in K - 1 pairs."""
    starts, offsets, costs, total = problem.starts, heuristic.offsets, heuristic.costs, 0
    for i in range(len(at)):
        for j in range(i):
            row = starts[j + 1] - starts[j] + 1
            total += costs[offsets[i, j] + (at[i] - starts[i]) * row + at[j] - starts[j], 0]
    return total / max(len(at) - 1, 1)


@compiled(nogil=True)
def _search(
    problem: Problem, heuristic: Heuristic, model: WordCosts, terms: _Terms
) -> tuple[Integers, Integers]:
    """The positions at each node of the path, and the word that the step to it wrote."""
    words, times, ends = problem.words, problem.times, problem.starts[1:]
    closest = terms.spurious + problem.gap_open
    count, budget = len(ends), _NODES_PER_WORD * len(words)
    places, gaps = [problem.starts[:-1].copy()], [np.zeros(count, np.int64)]
    costs, parents, written, histories = [0.0], [0], [_NO_WORD], [(-1, -1)]
    cheapest, queue = {0: 0.0}, [(0.0, 0)]

    def push(node: int, word: int, at: Integers, in_gap: Integers, cost: float) -> None:
        history = histories[node] if word == _NO_WORD else (histories[node][1], terms.ids[word])
        key = history[0] * len(model.unigrams) + history[1]
        for i in range(count):
            key = (key + 2 * at[i] + in_gap[i]) * _HASH_MULTIPLIER
        if len(costs) > budget or cost < cheapest.get(key, np.inf):
            cheapest[key] = cost
            estimate = terms.heuristic_weight * _estimate(problem, heuristic, at)
            heapq.heappush(queue, (cost + estimate, -len(costs)))
            places.append(at)
            gaps.append(in_gap)
            costs.append(cost)
            parents.append(node)
            written.append(word)
            histories.append(history)

    def write(node: int, word: int, left_out: int, latest: float) -> None:
        """Sequences join in unless it costs more than a gap on each side, or they are left out."""
        at, in_gap, votes = places[node].copy(), np.zeros(count, np.int64), 0
        first, second = histories[node]
        cost = costs[node] - terms.reward
        cost += terms.language * word_cost(model, first, second, terms.ids[word])
        for i in range(count):
            free = i != left_out and at[i] < ends[i] and times[at[i]] <= latest
            if free and problem.substitution[word, words[at[i]]] <= closest:
                cost += problem.substitution[word, words[at[i]]]
                votes += words[at[i]] == word
                at[i] += 1
            else:
                cost += problem.gap_extend if gaps[node][i] else problem.gap_open
                in_gap[i] = 1
        if votes >= max(terms.min_votes, 1):
            push(node, word, at, in_gap, cost)

    node = 0
    while places[node].sum() < ends.sum():
        if len(costs) > budget:
            queue.clear()
        waiting = [i for i in range(count) if places[node][i] < ends[i]]
        latest = min([times[places[node][i]] for i in waiting]) + problem.beam
        for i in waiting:
            if times[places[node][i]] <= latest:
                write(node, words[places[node][i]], -1, latest)
                write(node, words[places[node][i]], i, latest)
                at = places[node].copy()
                at[i] += 1
                push(node, _NO_WORD, at, gaps[node], costs[node] + terms.spurious)
        node = -heapq.heappop(queue)[1]
    path = [node]
    while path[-1]:
        path.append(parents[path[-1]])
    positions = np.empty((len(path), count), np.int64)
    for row, node in enumerate(path[::-1]):
        positions[row] = places[node]
    return positions, np.array([written[node] for node in path[::-1]])
