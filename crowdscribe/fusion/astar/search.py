"""The compiled search of Naim, Gildea, Lasecki and Bigham's MSA-A* (see astar.py).

A node is a position in each sequence, and which sequences moved in the last column. That is what
affine gaps need: a pair's gap is extended only if the last column had the same gap (Altschul's
quasi-natural cost). Of a node's 2^K children, only the next best is ever made. Costs are integers,
so ties are exact.
"""

import heapq
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crowdscribe.compiling import compiled

Integers = NDArray[np.int64]
Flags = NDArray[np.uint8]
Table = NDArray[np.int32]

_FORBIDDEN = 1 << 42
_MAX_SEARCHED_SEQUENCES = 62  # a child is named by a bit for each sequence
_BRANCHES_PER_NODE = 100  # choosing among children draws on the node budget at this rate
_HASH_MULTIPLIER = 0x5851F42D4C957F2D


class Problem(NamedTuple):
    """Sequence i is words[starts[i]:starts[i + 1]], and a position is an index into `words`."""

    words: Integers
    times: NDArray[np.float64]
    starts: Integers
    substitution: Table  # by the higher word id, then the lower
    gap_open: int
    gap_extend: int
    beam: float


class Heuristic(NamedTuple):
    """For each pair of sequences, the cost of the best alignment of every two suffixes."""

    offsets: Integers  # of each pair's cells
    costs: Table  # by cell, then by the open gap: none, only the first moved, only the second


@compiled()
def _substitution(problem: Problem, a: int, b: int) -> int:
    one, other = problem.words[a], problem.words[b]
    return int(problem.substitution[max(one, other), min(one, other)])


@compiled(inline="always")
def _steps(problem: Problem, i: int, j: int, a: int, b: int) -> tuple[int, bool, bool]:
    """For a pair at positions a and b: the cost of moving both, and whether each may move alone."""
    first, second = a < problem.starts[i + 1], b < problem.starts[j + 1]
    if not (first and second):
        return _FORBIDDEN, first, second
    lead = problem.times[a] - problem.times[b]
    first, second = lead <= problem.beam, -lead <= problem.beam
    return (_substitution(problem, a, b) if first and second else _FORBIDDEN), first, second


@compiled()
def pairwise_heuristic(problem: Problem) -> Heuristic:
    starts, count = problem.starts, len(problem.starts) - 1
    offsets = np.zeros((count, count), np.int64)
    cells = 0
    for i in range(count):
        for j in range(i):
            offsets[i, j] = cells
            cells += (starts[i + 1] - starts[i] + 1) * (starts[j + 1] - starts[j] + 1)
    costs = np.zeros((cells, 3), np.int32)
    opening, extending = problem.gap_open, problem.gap_extend
    for i in range(count):
        for j in range(i):
            row = starts[j + 1] - starts[j] + 1
            for a in range(starts[i + 1], starts[i] - 1, -1):
                for b in range(starts[j + 1], starts[j] - 1, -1):
                    both, first, second = _steps(problem, i, j, a, b)
                    if not (first or second):
                        continue
                    cell = offsets[i, j] + (a - starts[i]) * row + b - starts[j]
                    if both < _FORBIDDEN:
                        both += costs[cell + row + 1, 0]
                    down = costs[cell + row, 1] if first else _FORBIDDEN
                    across = costs[cell + 1, 2] if second else _FORBIDDEN
                    costs[cell, 0] = min(both, down + opening, across + opening)
                    costs[cell, 1] = min(both, down + extending, across + opening)
                    costs[cell, 2] = min(both, down + opening, across + extending)
    return Heuristic(offsets, costs)


@compiled()
def _weigh_moves(
    problem: Problem, heuristic: Heuristic, at: Integers, moved: Flags, w: float, moves: Integers
) -> None:
    """Fills moves[i, j, x, y] with the pair's cost + w * h, if i moves by x and j by y."""
    starts, costs = problem.starts, heuristic.costs
    for i in range(len(at)):
        for j in range(i):
            row = starts[j + 1] - starts[j] + 1
            cell = heuristic.offsets[i, j] + (at[i] - starts[i]) * row + at[j] - starts[j]
            both, first, second = _steps(problem, i, j, at[i], at[j])
            if both < _FORBIDDEN:
                both += int(w * costs[cell + row + 1, 0])
            down = across = _FORBIDDEN
            if first:
                down = problem.gap_extend if moved[i] > moved[j] else problem.gap_open
                down += int(w * costs[cell + row, 1])
            if second:
                across = problem.gap_extend if moved[j] > moved[i] else problem.gap_open
                across += int(w * costs[cell + 1, 2])
            moves[i, j, 0, 0] = moves[j, i, 0, 0] = int(w * costs[cell, 0])
            moves[i, j, 1, 1] = moves[j, i, 1, 1] = both
            moves[i, j, 1, 0] = moves[j, i, 0, 1] = down
            moves[i, j, 0, 1] = moves[j, i, 1, 0] = across


@compiled()
def _column_cost(problem: Problem, at: Integers, moved: Flags, moving: Flags) -> int:
    cost = 0
    for i in range(len(at)):
        for j in range(i):
            if moving[i] and moving[j]:
                cost += _substitution(problem, at[i], at[j])
            elif moving[i] or moving[j]:
                same_gap = moved[i] == moving[i] and moved[j] == moving[j]
                cost += problem.gap_extend if same_gap else problem.gap_open
    return cost


@compiled()
def _next_child(moves: Integers, last: tuple[int, int], branches: int) -> tuple[int, int, int]:
    """The least (value, mask) after `last`, by branch and bound, and the branches left to spend.

    The mask is 0 if there is no such child.
    """
    count = len(moves)
    # With the first d sequences decided: settled[d] is the sum over their pairs, against[d, k, x]
    # the sum over their pairs with k if it moves by x, and unsettled[d] a floor for the others.
    settled, unsettled = np.zeros(count + 1, np.int64), np.zeros(count + 1, np.int64)
    against = np.zeros((count + 1, count, 2), np.int64)
    for d in range(count - 1, -1, -1):
        unsettled[d] = unsettled[d + 1]
        for k in range(d + 1, count):
            stay = min(moves[d, k, 0, 0], moves[d, k, 0, 1])
            unsettled[d] += min(stay, moves[d, k, 1, 0], moves[d, k, 1, 1])
    tried = np.zeros(count + 1, np.int64)
    best, mask, d = (_FORBIDDEN - 1, 0), 0, 0
    while d >= 0 and branches > 0:
        if tried[d] == 2:
            d -= 1
            continue
        x = int(against[d, d, 1] <= against[d, d, 0]) ^ tried[d]
        tried[d] += 1
        branches -= 1
        mask = mask & ((1 << d) - 1) | x << d
        settled[d + 1] = settled[d] + against[d, d, x]
        floor = settled[d + 1] + unsettled[d + 1]
        for k in range(d + 1, count):
            against[d + 1, k, 0] = against[d, k, 0] + moves[d, k, x, 0]
            against[d + 1, k, 1] = against[d, k, 1] + moves[d, k, x, 1]
            floor += min(against[d + 1, k, 0], against[d + 1, k, 1])
        if d == count - 1:
            if mask and last < (floor, mask) < best:
                best = (floor, mask)
        elif floor <= best[0]:
            d += 1
            tried[d] = 0
    return best[0], best[1], branches


@compiled()
def search(problem: Problem, heuristic: Heuristic, w: float, budget: int) -> tuple[Flags, int]:
    """Which sequences move in each column, and the cost, which is -1 if the budget ran out."""
    count = len(problem.starts) - 1
    at, moved = np.empty((budget + 1, count), np.int64), np.empty((budget + 1, count), np.uint8)
    if count > _MAX_SEARCHED_SEQUENCES:
        return moved[:0], -1
    at[0], moved[0] = problem.starts[:-1], 0
    costs, parents, last_child = [0], [0], [(-1, 0)]
    cheapest = {0: 0}  # by a 64-bit hash of the node
    queue = [(0, 0)]  # f, and minus the node: among equals, the newest goes first
    moves = np.zeros((count, count, 2, 2), np.int64)
    branches = budget * _BRANCHES_PER_NODE
    while queue and len(costs) <= budget:
        node = -heapq.heappop(queue)[1]
        if at[node].sum() == problem.starts[1:].sum():
            return _path(moved, parents, node), costs[node]
        _weigh_moves(problem, heuristic, at[node], moved[node], w, moves)
        value, mask, branches = _next_child(moves, last_child[node], branches)
        if branches <= 0:
            break
        if not mask:
            continue
        # The node goes back as well, to give its next child if this one disappoints.
        last_child[node] = (value, mask)
        heapq.heappush(queue, (costs[node] + value, -node))
        child, key = len(costs), 0
        for i in range(count):
            moved[child, i] = mask >> i & 1
            at[child, i] = at[node, i] + moved[child, i]
            key = (key + 2 * at[child, i] + moved[child, i]) * _HASH_MULTIPLIER
        cost = costs[node] + _column_cost(problem, at[node], moved[node], moved[child])
        if key not in cheapest or cost < cheapest[key]:
            cheapest[key] = cost
            heapq.heappush(queue, (costs[node] + value, -child))
            costs.append(cost)
            parents.append(node)
            last_child.append((-1, 0))
    return moved[:0], -1


@compiled()
def _path(moved: Flags, parents: list[int], node: int) -> Flags:
    nodes = []
    while node:
        nodes.append(node)
        node = parents[node]
    path: Flags = moved[np.array(nodes[::-1])]
    return path


@compiled()
def descend(problem: Problem, heuristic: Heuristic) -> tuple[Flags, int]:
    """The fallback: takes a good column by the unweighted heuristic each time, never going back."""
    count = len(problem.starts) - 1
    at = problem.starts[:-1].copy()
    columns = np.zeros((len(problem.words) + 1, count), np.uint8)
    moves = np.zeros((count, count, 2, 2), np.int64)
    moving = np.zeros(count, np.uint8)
    length = cost = 0
    while at.sum() < problem.starts[1:].sum():
        _weigh_moves(problem, heuristic, at, columns[length], 1.0, moves)
        best = _FORBIDDEN  # never left so: the earliest word can always lead
        for leader in range(count):
            if at[leader] < problem.starts[leader + 1]:
                value = _gather(moves, leader, moving)
                if value < best:
                    best, columns[length + 1] = value, moving
        cost += _column_cost(problem, at, columns[length], columns[length + 1])
        length += 1
        at += columns[length]
    return columns[1 : length + 1], cost


@compiled()
def _gather(moves: Integers, leader: int, moving: Flags) -> int:
    """Builds a column around one sequence, adding or dropping others while that pays."""
    count = len(moves)
    for k in range(count):
        moving[k] = k == leader or moves[leader, k, 1, 1] < moves[leader, k, 1, 0]
    improved = True
    while improved:
        improved = False
        for k in range(count):
            gain = 0
            for other in range(count):
                gain += moves[k, other, moving[k], moving[other]]
                gain -= moves[k, other, 1 - moving[k], moving[other]]
            if gain > 0 and k != leader:
                moving[k], improved = 1 - moving[k], True
    value = 0
    for i in range(count):
        for j in range(i):
            value += moves[i, j, moving[i], moving[j]]
    return value
