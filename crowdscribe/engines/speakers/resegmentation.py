"""Moving the changes of speaker to where the evidence puts them, by a Viterbi search."""

from typing import NamedTuple, Self

import numpy as np

from crowdscribe.audio.samples import Floats, Integers
from crowdscribe.engines.speakers.evidence import Evidence, Flags, unit

_EMBEDDING_WEIGHT, _MIXTURE_WEIGHT = 30, 0.3
_CHANGE_COST, _CHANGE_COST_AT_A_PAUSE = 8, 3.2
_RELEVANCE = 30  # frames, before a speaker's own mean counts as much as everyone's
_FOLDS, _FOLD_TICKS = 8, 20
_OWN_FOLD_WEIGHT = 0.02  # so that someone who is heard only there still has a voice


class Voices(NamedTuple):
    """A row for each speaker."""

    embeddings: Floats
    shifts: Floats  # of the Gaussians' means

    @classmethod
    def of(cls, evidence: Evidence, labels: Integers, weights: Floats | None = None) -> Self:
        own: Floats = np.eye(labels.max() + 1, dtype=np.float32)[labels].T
        own = own if weights is None else own * weights
        counts = own @ evidence.counts + _RELEVANCE
        shifts = np.tensordot(own, evidence.offsets, 1) / counts[:, :, None]
        return cls(unit(own @ evidence.embeddings), shifts)

    def fits(self, evidence: Evidence) -> Floats:
        """How well each tick fits each voice."""
        mixture = np.tensordot(evidence.offsets, self.shifts, ([1, 2], [1, 2]))
        mixture -= evidence.counts @ (self.shifts**2).sum(axis=2).T / 2
        likeness = evidence.embeddings @ self.embeddings.T
        fits: Floats = _EMBEDDING_WEIGHT * likeness + _MIXTURE_WEIGHT * mixture
        return fits


def resegmented(evidence: Evidence, labels: Integers, rounds: int, keep_all: bool) -> Integers:
    """With `keep_all`, it stops before a round that would leave a speaker nothing."""
    for _ in range(rounds):
        path = best_path(_held_out_fits(evidence, labels), evidence.after_pause)
        path = np.unique(path, return_inverse=True)[1]
        if np.array_equal(path, labels) or (keep_all and path.max() < labels.max()):
            break
        labels = path
    return labels


def path_score(evidence: Evidence, labels: Integers) -> float:
    fits = _held_out_fits(evidence, labels)[np.arange(len(labels)), labels]
    return float(fits.sum() - _costs(evidence.after_pause)[1:][np.diff(labels) != 0].sum())


def best_path(fits: Floats, after_pause: Flags) -> Integers:
    costs = _costs(after_pause)
    totals = np.zeros(fits.shape[1])
    leaders, changed = np.zeros(len(fits), int), np.zeros(fits.shape, bool)
    for tick, (fit, cost) in enumerate(zip(fits, costs, strict=True)):
        leaders[tick] = leader = totals.argmax()
        by_changing = totals[leader] - cost
        changed[tick] = totals < by_changing
        totals = np.maximum(totals, by_changing) + fit
    path, speaker = np.zeros(len(fits), int), totals.argmax()
    for tick in reversed(range(len(fits))):
        path[tick] = speaker
        speaker = leaders[tick] if changed[tick, speaker] else speaker
    return path


def _costs(after_pause: Flags) -> Floats:
    return np.where(after_pause, _CHANGE_COST_AT_A_PAUSE, _CHANGE_COST)


def _held_out_fits(evidence: Evidence, labels: Integers) -> Floats:
    """A tick is judged by voices learned elsewhere, or a wrong label would confirm itself."""
    folds = np.arange(len(labels)) // _FOLD_TICKS % _FOLDS
    fits = np.zeros((len(labels), labels.max() + 1))
    for fold in np.unique(folds):
        inside = folds == fold
        voices = Voices.of(evidence, labels, (~inside + _OWN_FOLD_WEIGHT).astype(np.float32))
        fits[inside] = voices.fits(Evidence(*(rows[inside] for rows in evidence)))
    return fits
