"""Fitting the ranker's weights: its gradient by hand, and Adam (Kingma and Ba, 2015)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crowdscribe.fusion.ranking.ranker import Batch, Matrix, forward, group_sums

Weights = dict[str, Matrix]

_CLASS_DECAY = 10  # a word's own weights see few examples, so they are held back harder


class Lesson(NamedTuple):
    batch: Batch
    right: Matrix  # 1 for each right candidate, else 0
    importance: Matrix  # of each candidate's slot


class Plan(NamedTuple):
    widths: tuple[int, int, int, int]  # of the layers for answers, votes, and candidates (two)
    epochs: int
    rate: float = 4e-3
    decay: float = 0.1


def gradients(weights: Weights, lesson: Lesson) -> Weights:
    """Of the slots' cross-entropy, each times its importance."""
    batch = lesson.batch
    counts = batch.candidate_counts
    layers = forward(weights, batch)
    score = (layers.chances - lesson.right) * lesson.importance
    second = np.outer(score, weights["score"]) * (layers.second > 0)
    context = group_sums(second, counts)
    first = second @ weights["second"].T
    first += np.repeat(context @ weights["context"].T, counts, axis=0)
    first *= layers.first > 0
    pooled = (
        first @ weights["pooled"].T + np.outer(score, weights["vote_score"])
    ) * batch.vote_scale
    votes = np.repeat(pooled, batch.vote_counts, axis=0) * (layers.votes > 0)
    voters = _sums_by(votes, batch.vote_answer, len(batch.answers))
    answers = (voters @ weights["voter"].T) * (layers.answers > 0)
    classes = _sums_by(first, batch.word_classes, len(weights["word_class"]))
    return {
        "score": score @ layers.second,
        "vote_score": score @ layers.pooled,
        "second": layers.first.T @ second,
        "context": layers.context.T @ context,
        "second_bias": context.sum(axis=0),
        "candidate": batch.candidates.T @ first,
        "pooled": layers.pooled.T @ first,
        "word_class": classes,
        "first_bias": classes.sum(axis=0),
        "vote": batch.votes.T @ votes,
        "voter": layers.answers.T @ voters,
        "vote_bias": voters.sum(axis=0),
        "answer": batch.answers.T @ answers,
        "answer_bias": answers.sum(axis=0),
    }


def _sums_by(rows: Matrix, groups: np.ndarray, count: int) -> Matrix:
    from scipy.sparse import csc_array

    ones = np.ones(len(groups), rows.dtype)
    return csc_array((ones, groups, np.arange(len(groups) + 1)), (count, len(groups))) @ rows


def first_weights(batch: Batch, plan: Plan, classes: int, random: np.random.Generator) -> Weights:
    answer, vote, first, second = plan.widths
    shapes = {
        "answer": (batch.answers.shape[1], answer),
        "vote": (batch.votes.shape[1], vote),
        "voter": (answer, vote),
        "candidate": (batch.candidates.shape[1], first),
        "pooled": (vote, first),
        "second": (first, second),
        "context": (first, second),
        "score": (second,),
    }
    weights = {
        name: random.normal(0, 0.6 / math.sqrt(max(shape[0], 1)), shape)
        for name, shape in shapes.items()
    }
    weights["pooled"] *= 0.3
    weights["context"] *= 0.3
    zeros = {
        "answer_bias": answer,
        "vote_bias": vote,
        "vote_score": vote,
        "first_bias": first,
        "word_class": (classes, first),
        "second_bias": second,
    }
    weights |= {name: np.zeros(shape) for name, shape in zeros.items()}
    return {name: values.astype(np.float32) for name, values in weights.items()}


def fit(lessons: Sequence[Lesson], plan: Plan, classes: int, seed: int = 0) -> Weights:
    """The lessons' features must be standardised."""
    random = np.random.default_rng(seed)
    weights = first_weights(lessons[0].batch, plan, classes, random)
    means = {name: np.zeros_like(values) for name, values in weights.items()}
    squares = {name: np.zeros_like(values) for name, values in weights.items()}
    order = np.concatenate([random.permutation(len(lessons)) for _ in range(plan.epochs)])
    for step, number in enumerate(order, 1):
        rate = plan.rate * min(step / 50, 1 - step / len(order))
        for name, gradient in gradients(weights, lessons[number]).items():
            means[name] += 0.1 * (gradient - means[name])
            squares[name] += 0.005 * (gradient**2 + 1e-12 - squares[name])
            spread = np.sqrt(squares[name] / (1 - 0.995**step))
            decay = plan.decay * (_CLASS_DECAY if name == "word_class" else 1)
            weights[name] -= rate * (means[name] / (spread + 1e-3) + decay * weights[name])
    return weights
