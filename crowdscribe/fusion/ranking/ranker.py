"""A small neural network that gives each candidate its chance of being the right word.

Votes are embedded and summed for each candidate, as in Deep Sets (Zaheer et al., 2017), so one
set of weights serves any number of answers. A slot's candidates then share a softmax with "none
of them", which makes the chances fit to be shown as confidences.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from crowdscribe.fusion.align.ballots import Ballots, Columns, Floats, Indices, starts

Matrix = NDArray[np.floating]  # single precision, which is twice as fast

MOST_ANSWERS = 7  # in the training data; more are scaled to count as this many


class Batch(NamedTuple):
    """Whole slots. Votes are sorted by candidate, and candidates by slot."""

    answers: Matrix
    votes: Matrix
    candidates: Matrix
    word_classes: Indices
    priors: Matrix
    vote_answer: Indices
    vote_counts: Indices  # of each candidate
    vote_scale: Matrix  # what one of each candidate's votes counts for
    candidate_counts: Indices  # of each slot


class Inputs(NamedTuple):
    """Named features of a block's answers, votes and candidates."""

    answers: Columns
    votes: Columns
    candidates: Columns
    word_classes: Indices  # of each candidate; all 0 without a lexicon
    priors: Floats  # each candidate's log odds against "none of them", from an earlier ranker, or 0


class FeatureNames(NamedTuple):
    answers: list[str]
    votes: list[str]
    candidates: list[str]


@dataclass(frozen=True, slots=True)
class Ranker:
    features: FeatureNames
    weights: dict[str, Matrix]

    def chances(self, ballots: Ballots, inputs: Inputs) -> Floats:
        if len(self.weights["word_class"]) == 1:
            inputs = inputs._replace(word_classes=np.zeros_like(inputs.word_classes))
        return forward(self.weights, batch_of(ballots, inputs, self.features)).astype(float)

    def save(self, path: Path) -> None:
        names = {
            f"{level}_features": np.array(names, str)
            for level, names in self.features._asdict().items()
        }
        np.savez(path, allow_pickle=False, **names, **self.weights)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        names = (arrays.pop(f"{level}_features").tolist() for level in FeatureNames._fields)
        return cls(FeatureNames(*names), arrays)


def vote_scale(ballots: Ballots) -> Floats:
    """What one vote counts for in each clip."""
    return np.minimum(1, MOST_ANSWERS / ballots.answer_counts)


def batch_of(ballots: Ballots, inputs: Inputs, features: FeatureNames) -> Batch:
    order = ballots.votes_by_candidate
    return Batch(
        _stack(inputs.answers, features.answers, len(ballots.answers)),
        _stack(inputs.votes, features.votes, len(order)).T.take(order, axis=1).T,
        _stack(inputs.candidates, features.candidates, len(inputs.word_classes)),
        inputs.word_classes,
        inputs.priors.astype(np.float32),
        ballots.vote_answer[order],
        np.bincount(ballots.vote_candidate),
        vote_scale(ballots).astype(np.float32)[ballots.candidate_clip, None],
        ballots.candidate_counts,
    )


def _stack(columns: Columns, names: Sequence[str], rows: int) -> Matrix:
    matrix = np.empty((len(names), rows), np.float32)
    for row, name in zip(matrix, names, strict=True):
        row[:] = columns[name]
    return matrix.T


def group_sums(rows: Matrix, counts: Indices) -> Matrix:
    """The sum of each run of adjacent rows. For short runs this beats `np.add.reduceat`."""
    first = starts(counts)
    totals = rows.take(first, axis=0)
    longer = np.flatnonzero(counts > 1)
    for step in range(1, counts.max(initial=0)):
        totals[longer] += rows.take(first[longer] + step, axis=0)
        longer = longer[counts[longer] > step + 1]
    return totals


def relu(values: Matrix) -> Matrix:
    np.maximum(values, 0, out=values)
    return values


def forward(weights: dict[str, Matrix], batch: Batch) -> Matrix:
    """Each candidate's chance."""
    counts = batch.candidate_counts
    answers = relu(batch.answers @ weights["answer"] + weights["answer_bias"])
    votes = batch.votes @ weights["vote"]
    votes += (answers @ weights["voter"] + weights["vote_bias"]).take(batch.vote_answer, axis=0)
    pooled = group_sums(relu(votes), batch.vote_counts) * batch.vote_scale
    first = batch.candidates @ weights["candidate"]
    first += pooled @ weights["pooled"]
    first += (weights["word_class"] + weights["first_bias"]).take(batch.word_classes, axis=0)
    context = group_sums(relu(first), counts)
    second = first @ weights["second"]
    second += np.repeat(context @ weights["context"] + weights["second_bias"], counts, axis=0)
    scores = relu(second) @ weights["score"] + pooled @ weights["vote_score"] + batch.priors
    odds = np.exp(np.clip(scores, -30, 30))
    chances: Matrix = odds / np.repeat(1 + group_sums(odds, counts), counts)
    return chances
