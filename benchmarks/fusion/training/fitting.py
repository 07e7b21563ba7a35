"""Fitting a ranker's weights with PyTorch. The product runs the same network in NumPy."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.linalg import block_diag
from torch import Tensor

from crowdscribe.fusion.ranking.ranker import Batch, Matrix, forward

Weights = dict[str, Tensor]

_CLASS_DECAY = 10  # a word's own weights see few examples, so they are held back harder
_WARM_UP = 50  # steps
_INNER_LAYERS = ("voter", "pooled", "second", "context")


class LabelledBatch(NamedTuple):
    batch: Batch
    right: Matrix  # 1 for each right candidate, else 0
    importance: Matrix  # of each slot


class Plan(NamedTuple):
    widths: tuple[int, int, int, int]  # of the layers for answers, votes, and candidates (two)
    epochs: int
    rate: float = 4e-3
    decay: float = 0.1
    members: int = 1  # networks whose scores are averaged, which steadies them on little data


def fit(batches: Sequence[LabelledBatch], plan: Plan, classes: int) -> dict[str, Matrix]:
    """The features must be standardised. The members lie side by side, as one wider network."""
    members = [_fit_member(batches, plan, classes, seed) for seed in range(plan.members)]
    joined = {}
    for name in members[0]:
        parts = [member[name] for member in members]
        joined[name] = block_diag(*parts) if name in _INNER_LAYERS else np.hstack(parts)
    return joined | {name: joined[name] / plan.members for name in ("score", "vote_score")}


def _fit_member(
    batches: Sequence[LabelledBatch], plan: Plan, classes: int, seed: int
) -> dict[str, Matrix]:
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    weights = _first_weights(batches[0].batch, plan, classes)
    groups = [
        {"params": [values], "weight_decay": plan.decay * _CLASS_DECAY ** (name == "word_class")}
        for name, values in weights.items()
    ]
    optimiser = torch.optim.AdamW(groups, plan.rate, betas=(0.9, 0.995), eps=1e-3, fused=True)
    order = torch.cat([torch.randperm(len(batches)) for _ in range(plan.epochs)]).tolist()
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / _WARM_UP, 1 - step / len(order))
    )
    for number in order:
        batch, right, importance = batches[number]
        scores, slots = _scores(weights, batch)
        log_totals = _sums(scores.exp(), slots).log1p()  # "None of them" has a score of 0.
        losses = log_totals - _sums(scores * torch.from_numpy(right), slots)
        optimiser.zero_grad()
        (losses @ torch.from_numpy(importance)).backward()
        optimiser.step()
        schedule.step()
    fitted = {name: values.detach().numpy() for name, values in weights.items()}
    scores, slots = _scores(weights, batches[0].batch)
    chances = scores.exp() / (1 + _sums(scores.exp(), slots))[slots]
    np.testing.assert_allclose(forward(fitted, batches[0].batch), chances.detach(), atol=1e-4)
    return fitted


def _scores(weights: Weights, arrays: Batch) -> tuple[Tensor, Tensor]:
    """Each candidate's log odds, and its slot."""
    batch = Batch(*map(torch.from_numpy, arrays))
    slots = torch.repeat_interleave(batch.candidate_counts)
    answers = (batch.answers @ weights["answer"] + weights["answer_bias"]).relu()
    voters = (answers @ weights["voter"] + weights["vote_bias"]).index_select(0, batch.vote_answer)
    votes = (batch.votes @ weights["vote"] + voters).relu()
    pooled = _sums(votes, torch.repeat_interleave(batch.vote_counts)) * batch.vote_scale
    classes = (weights["word_class"] + weights["first_bias"]).index_select(0, batch.word_classes)
    first = (batch.candidates @ weights["candidate"] + pooled @ weights["pooled"] + classes).relu()
    context = _sums(first, slots) @ weights["context"] + weights["second_bias"]
    second = (first @ weights["second"] + context.index_select(0, slots)).relu()
    scores = second @ weights["score"] + pooled @ weights["vote_score"] + batch.priors
    return scores.clamp(-30, 30), slots


def _sums(rows: Tensor, groups: Tensor) -> Tensor:
    return rows.new_zeros((int(groups[-1]) + 1, *rows.shape[1:])).index_add(0, groups, rows)


def _first_weights(batch: Batch, plan: Plan, classes: int) -> Weights:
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
        name: torch.randn(shape) * 0.6 / math.sqrt(shape[0]) for name, shape in shapes.items()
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
    weights |= {name: torch.zeros(shape) for name, shape in zeros.items()}
    return {name: values.requires_grad_() for name, values in weights.items()}
