"""How well each senone explains each frame: computed on demand, and once."""

from typing import NamedTuple

import numpy as np

from crowdscribe.audio.samples import Floats, Integers
from crowdscribe.compiling import compiled
from crowdscribe.engines.sphinx.acoustic.model import AcousticModel

# Smaller terms change no sum, and would become denormal numbers, which are slow.
_NEGLIGIBLE = np.float32(-40)
_SERIES = tuple(np.float32(1 / factorial) for factorial in (24, 6, 2, 1, 1))
_CONTINUOUS_BATCH = 16


def quadratic_terms(features: Floats) -> Floats:
    """(x², x, 1) as [stream, term, frame], to multiply by a model's `density_terms`."""
    terms = np.concatenate([features**2, features, np.ones_like(features[..., :1])], axis=-1)
    return np.ascontiguousarray(terms.transpose(1, 2, 0))


def relative_densities(density_terms: Floats, terms: Floats) -> tuple[Floats, Floats]:
    """Densities [..., Gaussian, frame] divided by each frame's largest, and the log of that."""
    densities = density_terms @ terms
    peaks = _exponentiate(densities.reshape(-1, *densities.shape[-2:]))
    return densities, peaks.reshape(*densities.shape[:-2], -1)


@compiled(inline="always", fastmath=True)
def _exp(value: np.float32) -> np.float32:
    """exp(x) = exp(x / 64) ** 64, whose series is short, and which vectorises."""
    x = max(value, _NEGLIGIBLE) * np.float32(1 / 64)
    power = np.float32(1 / 120) + x * np.float32(1 / 720)
    for coefficient in _SERIES:
        power = coefficient + x * power
    for _ in range(6):
        power *= power
    return power


@compiled(nogil=True, fastmath=True)
def _exponentiate(values: Floats) -> Floats:
    """In place, exp(values - peaks): five times faster than NumPy's four passes."""
    peaks = values[:, 0].copy()
    for group in range(len(values)):
        peak = peaks[group]
        for gaussian in range(1, values.shape[1]):
            row = values[group, gaussian]
            for frame in range(len(row)):
                peak[frame] = max(peak[frame], row[frame])
        for gaussian in range(values.shape[1]):
            row = values[group, gaussian]
            for frame in range(len(row)):
                row[frame] = _exp(row[frame] - peak[frame])
    return peaks


class FrameScorer(NamedTuple):
    """What `score_frame` needs, for a search that asks for few senones in each frame."""

    density_terms: Floats  # [codebook, stream, term, Gaussian]
    mixtures: Floats
    codebooks: Integers  # of each senone
    terms: Floats  # [frame, stream, term]
    # Each codebook's densities, as `relative_densities` has them, in the frame last asked for.
    frames: Integers
    densities: Floats
    peaks: Floats

    @classmethod
    def of(cls, model: AcousticModel, features: Floats) -> "FrameScorer":
        return cls(
            model.density_terms_by_term,
            np.ascontiguousarray(model.mixtures, np.float32),
            model.codebook_of_senone,
            np.ascontiguousarray(quadratic_terms(features).transpose(2, 0, 1), np.float32),
            np.full(len(model.means), -1),
            np.empty(model.means.shape[:3], np.float32),
            np.empty(len(model.means), np.float32),
        )


@compiled(nogil=True, fastmath=True)
def score_frame(scorer: FrameScorer, senone: int, frame: int) -> float:
    codebook, densities = scorer.codebooks[senone], scorer.densities
    _, streams, terms, gaussians = scorer.density_terms.shape
    if scorer.frames[codebook] != frame:
        scorer.frames[codebook], scorer.peaks[codebook] = frame, 0
        for stream in range(streams):
            row = densities[codebook, stream]
            row[:] = 0
            for term in range(terms):
                value = scorer.terms[frame, stream, term]
                factors = scorer.density_terms[codebook, stream, term]
                for gaussian in range(gaussians):
                    row[gaussian] += value * factors[gaussian]
            peak = row[0]
            for gaussian in range(gaussians):
                peak = row[gaussian] if row[gaussian] > peak else peak
            for gaussian in range(gaussians):
                row[gaussian] = _exp(row[gaussian] - peak)
            scorer.peaks[codebook] += peak
    product = 1.0
    for stream in range(streams):
        total = np.float32(0)
        for gaussian in range(gaussians):
            total += (
                scorer.mixtures[senone, stream, gaussian] * densities[codebook, stream, gaussian]
            )
        product *= float(total)
    return float(np.log(product) + scorer.peaks[codebook])


class SenoneScores:
    """`table[senone, frame]` is a log-likelihood, for the senones that were asked for."""

    def __init__(self, model: AcousticModel, features: Floats) -> None:
        self._model = model
        self._terms = quadratic_terms(features)
        self._known = np.zeros(model.phones.senone_count, bool)
        self.table = np.empty((model.phones.senone_count, len(features)), np.float32)

    def compute(self, senones: Integers) -> None:
        wanted = np.zeros_like(self._known)
        wanted[senones] = True
        missing = np.flatnonzero(wanted & ~self._known)
        if self._model.is_tied:
            codebooks = self._model.codebook_of_senone[missing]
            for codebook in np.unique(codebooks):
                self._score_tied(codebook, missing[codebooks == codebook])
        else:
            for start in range(0, len(missing), _CONTINUOUS_BATCH):
                self._score_continuous(missing[start : start + _CONTINUOUS_BATCH])
        self._known[missing] = True

    def _score_tied(self, codebook: int, senones: Integers) -> None:
        densities, peaks = relative_densities(self._model.density_terms[codebook], self._terms)
        sums = self._model.mixtures[senones].transpose(1, 0, 2) @ densities
        self.table[senones] = np.log(sums.prod(axis=0)) + peaks.sum(axis=0)

    def _score_continuous(self, senones: Integers) -> None:
        densities, peaks = relative_densities(self._model.density_terms[senones], self._terms)
        sums = (self._model.mixtures[senones][:, :, None] @ densities)[:, :, 0]
        self.table[senones] = (np.log(sums) + peaks).sum(axis=1)
