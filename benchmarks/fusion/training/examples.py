"""From labelled blocks to a trained ranker: sampling, shuffling and standardising."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.fusion.training.fitting import LabelledBatch, Plan, fit
from crowdscribe.fusion.align.ballots import Ballots, Flags, Indices, starts
from crowdscribe.fusion.ranking.english import WORD_CLASSES
from crowdscribe.fusion.ranking.ranker import Batch, FeatureNames, Inputs, Matrix, Ranker, batch_of

_SLOTS_IN_A_BATCH = 512
_USUAL_SLOTS = 20
_KEPT_OF_UNDISPUTED = 0.15  # they only teach calibration, and are weighted up to make good
_BIAS_OF_LAYER = {"answer": "answer_bias", "vote": "vote_bias", "candidate": "first_bias"}


class Examples(NamedTuple):
    """Labelled slots."""

    features: FeatureNames
    batch: Batch
    right: Flags  # of each candidate
    importance: Matrix  # of each slot
    folds: Indices  # of each slot's clip


def examples_of(
    ballots: Ballots,
    inputs: Inputs,
    right: Flags,
    fold_of_clip: Mapping[str, int],
    random: np.random.Generator,
) -> Examples:
    features = FeatureNames(list(inputs.answers), list(inputs.votes), list(inputs.candidates))
    chance_kept = np.where(ballots.candidate_counts > 1, 1, _KEPT_OF_UNDISPUTED)
    # An error in a short clip costs its WER more.
    slots = np.maximum(ballots.slot_counts, 4)[ballots.slot_clip]
    everything = Examples(
        features,
        batch_of(ballots, inputs, features),
        right,
        (np.sqrt(_USUAL_SLOTS / slots) / chance_kept).astype(np.float32),
        np.array([fold_of_clip[clip.name] for clip in ballots.clips])[ballots.slot_clip],
    )
    (kept,) = _select(everything, [np.flatnonzero(random.random(len(chance_kept)) < chance_kept)])
    return kept


def train(
    parts: Sequence[Examples], plan: Plan, held_out: Iterable[int | None]
) -> Iterator[Ranker]:
    """A ranker without each of these folds in turn. None leaves nothing out."""
    examples = _joined(parts)
    del parts
    moments = [_standardise(matrix) for matrix in examples.batch[:3]]
    classes = WORD_CLASSES if examples.batch.word_classes.any() else 1
    for fold in held_out:
        weights = fit(_batches(examples, np.flatnonzero(examples.folds != fold)), plan, classes)
        for (layer, bias), (mean, spread) in zip(_BIAS_OF_LAYER.items(), moments, strict=True):
            weights[layer] /= spread[:, None]
            weights[bias] -= mean @ weights[layer]
        yield Ranker(examples.features, weights)


def _batches(examples: Examples, slots: Indices) -> list[LabelledBatch]:
    # Neighbouring slots stay together, as they share their answers' features.
    runs = np.random.default_rng(0).permutation(len(slots) // 4 + 1)
    slots = slots[np.argsort(runs[np.arange(len(slots)) // 4], kind="stable")]
    return [
        LabelledBatch(
            part.batch,
            part.right.astype(np.float32),
            part.importance,
        )
        for part in _select(examples, np.array_split(slots, len(slots) // _SLOTS_IN_A_BATCH + 1))
    ]


def _standardise(matrix: Matrix) -> tuple[Matrix, Matrix]:
    sample = matrix[::7].astype(float)
    mean = sample.mean(axis=0).astype(np.float32)
    spread = np.maximum(sample.std(axis=0), 0.05).astype(np.float32)
    matrix -= mean
    matrix /= spread
    return mean, spread


def _joined(parts: Sequence[Examples]) -> Examples:
    batches = [part.batch for part in parts]
    offsets = starts(np.array([len(batch.answers) for batch in batches]))
    batches = [
        batch._replace(vote_answer=batch.vote_answer + offset)
        for batch, offset in zip(batches, offsets, strict=True)
    ]
    rest = zip(*(part[2:] for part in parts), strict=True)
    return Examples(
        parts[0].features,
        Batch(*map(np.concatenate, zip(*batches, strict=True))),
        *map(np.concatenate, rest),
    )


def _select(examples: Examples, selections: Sequence[Indices]) -> list[Examples]:
    batch = examples.batch
    slot_candidate, candidate_vote = starts(batch.candidate_counts), starts(batch.vote_counts)
    selected = []
    for slots in selections:
        candidates = _ranges(slot_candidate[slots], batch.candidate_counts[slots])
        votes = _ranges(candidate_vote[candidates], batch.vote_counts[candidates])
        answers, vote_answer = np.unique(batch.vote_answer[votes], return_inverse=True)
        part = Batch(
            batch.answers[answers],
            batch.votes[votes],
            batch.candidates[candidates],
            batch.word_classes[candidates],
            batch.priors[candidates],
            vote_answer,
            batch.vote_counts[candidates],
            batch.vote_scale[candidates],
            batch.candidate_counts[slots],
        )
        selected.append(
            Examples(
                examples.features,
                part,
                examples.right[candidates],
                examples.importance[slots],
                examples.folds[slots],
            )
        )
    return selected


def _ranges(firsts: Indices, counts: Indices) -> Indices:
    return np.arange(counts.sum()) + np.repeat(firsts - starts(counts), counts)
