"""How well each senone explains each frame: computed on demand, and once."""

import numba
import numpy as np

from crowdscribe.speech.acoustic_model import AcousticModel
from crowdscribe.speech.arrays import Floats, Integers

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


@numba.njit(cache=True, nogil=True, fastmath=True)  # type: ignore[untyped-decorator,unused-ignore]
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
                # exp(x) = exp(x / 64) ** 64, whose series is short, and which vectorises.
                x = max(row[frame] - peak[frame], _NEGLIGIBLE) * np.float32(1 / 64)
                power = np.float32(1 / 120) + x * np.float32(1 / 720)
                for coefficient in _SERIES:
                    power = coefficient + x * power
                for _ in range(6):
                    power *= power
                row[frame] = power
    return peaks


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
