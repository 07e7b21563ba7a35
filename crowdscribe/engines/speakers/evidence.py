"""Two views of the voice in each tick, a tenth of a second of speech.

The encoder knows voices, but needs over a second. A mixture of Gaussians, fitted to this one
recording, is weaker, but is exact in time and loses little through a telephone (Reynolds,
Quatieri and Dunn, 2000, "Speaker verification using adapted Gaussian mixture models").
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.fft import dct
from scipy.special import softmax

from crowdscribe.audio.samples import Floats, Integers
from crowdscribe.engines.speakers.frames import Speech

TICK = 10  # frames
WINDOW, WINDOW_HOP = 14, 4  # ticks, for the encoder
_CEPSTRA, _GAUSSIANS, _ROUNDS = 24, 16, 8
_PAUSE = 10  # frames
_ABOVE_A_TELEPHONE = 33  # the first band over 4.4 kHz


Flags = NDArray[np.bool_]


class Evidence(NamedTuple):
    """A row for each tick."""

    embeddings: Floats
    counts: Floats  # of its frames that fall to each Gaussian
    offsets: Floats  # their summed distances from that Gaussian's mean
    after_pause: Flags


class Background:
    """How the recording's voices sound, taken together."""

    def __init__(self, speech: Speech, embeddings: Floats, ticks: Integers) -> None:
        self._speech, self._embeddings = speech, embeddings
        powers = self._powers(ticks)
        self._floor = 1e-5 * powers.sum(axis=1).mean()
        self.is_narrow = bool(powers[:, _ABOVE_A_TELEPHONE:].sum() < 1e-5 * powers.sum())
        cepstra = self._cepstra(ticks)
        spreads, axes = np.linalg.eigh(np.cov(cepstra.T))
        self._centre = cepstra.mean(axis=0)
        self._whitening = (axes / np.sqrt(spreads + spreads.mean() / 500 + 1e-6)).astype(np.float32)
        self._fit((cepstra - self._centre) @ self._whitening)

    def evidence(self, ticks: Integers) -> Evidence:
        frames = (self._cepstra(ticks) - self._centre) @ self._whitening
        shares = self._shares(frames).reshape(len(ticks), TICK, -1)
        counts = shares.sum(axis=1)
        sums = shares.transpose(0, 2, 1) @ frames.reshape(len(ticks), TICK, -1)
        offsets = (sums - counts[:, :, None] * self._means) / np.sqrt(self._variances)
        places = self._speech.places
        spans = places[ticks * TICK + TICK - 1] - places[np.maximum(ticks * TICK - 1, 0)]
        return Evidence(self._embeddings_at(ticks), counts, offsets, spans > TICK + _PAUSE)

    def _embeddings_at(self, ticks: Integers) -> Floats:
        """Between those of the two nearest windows."""
        last = len(self._embeddings) - 1
        at = ((ticks + 0.5 - WINDOW / 2) / WINDOW_HOP).clip(0, last)
        before, share = at.astype(int), (at % 1).astype(np.float32)[:, None]
        after = np.minimum(before + 1, last)
        mixed: Floats = (1 - share) * self._embeddings[before] + share * self._embeddings[after]
        return mixed

    def _powers(self, ticks: Integers) -> Floats:
        frames = (ticks[:, None] * TICK + np.arange(TICK)).ravel()
        powers: Floats = np.exp(self._speech.bands[frames], dtype=np.float32)
        return powers

    def _cepstra(self, ticks: Integers) -> Floats:
        cepstra: Floats = dct(np.log(self._powers(ticks) + self._floor), norm="ortho")
        return cepstra[:, :_CEPSTRA]

    def _fit(self, frames: Floats) -> None:
        self._means = np.random.default_rng(0).choice(frames, _GAUSSIANS, replace=False)
        self._variances = np.ones_like(self._means)
        self._weights = np.ones(_GAUSSIANS, np.float32)
        for _ in range(_ROUNDS):
            shares = self._shares(frames)
            self._weights = shares.sum(axis=0) + 1e-3
            self._means = shares.T @ frames / self._weights[:, None]
            squares = shares.T @ frames**2 / self._weights[:, None]
            self._variances = np.maximum(squares - self._means**2, 0.05)

    def _shares(self, frames: Floats) -> Floats:
        means, variances = self._means, self._variances
        distances = frames**2 @ (1 / variances).T - 2 * frames @ (means / variances).T
        distances += (means**2 / variances + np.log(variances)).sum(axis=1)
        shares: Floats = softmax(np.log(self._weights) - distances / 2, axis=1)
        return shares


def unit(rows: Floats) -> Floats:
    scaled: Floats = rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9)
    return scaled
