"""The likeliest path through a transcript's HMMs, found exactly or within a beam.

Rabiner, "A tutorial on hidden Markov models and selected applications in speech recognition",
Proceedings of the IEEE 77(2), 1989, section III.B.
"""

from dataclasses import dataclass

import numpy as np

from crowdscribe.audio.samples import Floats, Integers
from crowdscribe.compiling import compiled
from crowdscribe.engines.sphinx.acoustic.model import AcousticModel
from crowdscribe.engines.sphinx.acoustic.senones import FrameScorer, score_frame
from crowdscribe.engines.sphinx.alignment.transcript_graph import PAUSE, TranscriptGraph

PAUSE_LOG_PROBABILITY = -5.0  # between two words; at a clip's edges a pause is free
_ENTERED = 3  # back-pointers below this say how many states back; the rest, from which source
_UNSCORED = np.float32(np.inf)
_BEAM = 200.0  # nats


@dataclass(frozen=True, slots=True)
class StatePath:
    """Each field has one value for each frame."""

    senones: Integers
    words: Integers  # the word's position in the transcript, or PAUSE
    arcs: Integers  # the transition taken after the frame, as an index into all of the model's
    scores: Floats  # log-likelihood of the frame and of that transition


def best_path(
    model: AcousticModel, graph: TranscriptGraph, table: Floats, *, open_ended: bool = False
) -> StatePath | None:
    """`table` is [senone, frame]. An open-ended path may stop anywhere in the transcript."""
    used = np.unique(model.phones.senones[graph.units])
    final = np.arange(len(graph.units), dtype=np.int32) if open_ended else graph.final
    return _path(model, graph, final, used, table[used], None)


def path_within_beam(
    model: AcousticModel, graph: TranscriptGraph, features: Floats
) -> StatePath | None:
    """Scores only the senones near the best path so far, and so may miss it, or find none."""
    used = np.unique(model.phones.senones[graph.units])
    table = np.full((len(used), len(features)), _UNSCORED)
    return _path(model, graph, graph.final, used, table, FrameScorer.of(model, features))


def _path(
    model: AcousticModel,
    graph: TranscriptGraph,
    final: Integers,
    used: Integers,
    table: Floats,
    scorer: FrameScorer | None,
) -> StatePath | None:
    """`table` has a row for each of the `used` senones."""
    senones = model.phones.senones[graph.units]
    rows = np.searchsorted(used, senones)
    matrices = model.phones.transition_matrix[graph.units]
    with np.errstate(divide="ignore"):
        log_transitions = np.log(model.transition_probabilities, dtype=np.float64)
    entry_costs = np.where(graph.words == PAUSE, PAUSE_LOG_PROBABILITY, 0.0)
    entry_costs[-1] = 0.0
    nodes, states = _search(
        table,
        rows,
        senones,
        scorer,
        log_transitions[matrices],
        entry_costs,
        graph.sources,
        graph.offsets,
        graph.initial,
        final,
    )
    if len(nodes) == 0:
        return None
    leaves = np.append(nodes[1:] != nodes[:-1], True)
    targets = np.where(leaves, model.phones.states, np.roll(states, -1))
    arcs = np.ravel_multi_index((matrices[nodes], states, targets), log_transitions.shape)
    scores = table[rows[nodes, states], np.arange(len(nodes))] + log_transitions.ravel()[arcs]
    scores[:-1] += np.where(leaves[:-1], entry_costs[nodes[1:]], 0.0)
    return StatePath(senones[nodes, states], graph.words[nodes], arcs, scores)


@compiled(nogil=True)
def _search(
    table: Floats,
    rows: Integers,
    senones: Integers,
    scorer: FrameScorer | None,
    log_transitions: Floats,
    entry_costs: Floats,
    sources: Integers,
    offsets: Integers,
    initial: Integers,
    final: Integers,
) -> tuple[Integers, Integers]:
    """Each frame's node and state; none if no path reaches a final node."""
    frames = table.shape[1]
    count, length = rows.shape
    scores = np.full((count, length), -np.inf)
    exits = np.full(count, -np.inf)
    # One back-pointer for each state, and one more that says which state the exit was from.
    back = np.empty((frames, count, length + 1), np.uint8)
    furthest = np.arange(count)  # the last node that each one leads to
    for node in range(count):
        furthest[sources[offsets[node] : offsets[node + 1]]] = node
    first, last, floor = 0, initial.max(), -np.inf
    for frame in range(frames):
        nodes_in_play = range(last, first - 1, -1)
        first, last, leader = count, 0, -np.inf
        # Backwards, so that earlier nodes and states still hold the previous frame's scores.
        for node in nodes_in_play:
            entry, source = -np.inf, 0
            for arc in range(offsets[node], offsets[node + 1]):
                if exits[sources[arc]] > entry:
                    entry, source = exits[sources[arc]], arc - offsets[node]
            entry += entry_costs[node]
            if frame == 0 and (initial == node).any():
                entry = 0.0
            for state in range(length - 1, -1, -1):
                best, choice = scores[node, state] + log_transitions[node, state, state], 0
                for jump in range(1, min(state, 2) + 1):
                    score = scores[node, state - jump] + log_transitions[node, state - jump, state]
                    if score > best:
                        best, choice = score, jump
                if state == 0 and entry > best:
                    best, choice = entry, _ENTERED + source
                if best <= floor:
                    scores[node, state] = -np.inf
                    continue
                row = rows[node, state]
                if scorer is not None and table[row, frame] == _UNSCORED:
                    table[row, frame] = score_frame(scorer, senones[node, state], frame)
                scores[node, state] = best + table[row, frame]
                first, last = node, max(last, furthest[node])
                leader = max(leader, scores[node, state])
                back[frame, node, state] = choice
            best, choice = -np.inf, length - 1
            for state in range(max(length - 2, 0), length):
                score = scores[node, state] + log_transitions[node, state, length]
                if score > best:
                    best, choice = score, state
            exits[node] = best
            back[frame, node, length] = choice
        if scorer is not None:
            floor = leader - _BEAM
    node = final[np.argmax(exits[final])]
    if exits[node] == -np.inf:
        frames = 0
    nodes, states = np.empty(frames, np.int64), np.empty(frames, np.int64)
    state = length
    for frame in range(frames - 1, -1, -1):
        if state == length:
            state = int(back[frame, node, length])
        nodes[frame], states[frame] = node, state
        choice = int(back[frame, node, state])
        if choice < _ENTERED:
            state -= choice
        elif frame > 0:
            node, state = sources[offsets[node] + choice - _ENTERED], length
    return nodes, states
