"""Fit a wideband model to speech that has lost part of its band, as on the telephone.

Filters that hear nothing add only noise to every cepstral coefficient, which no transform of the
means can undo. So the front end drops them. Cepstra are a linear function of the filters' log
energies, and the Gaussians follow by the same function, with no training.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from crowdscribe.audio.samples import Floats, samples_of
from crowdscribe.engines.interface import Utterance
from crowdscribe.engines.sphinx.acoustic.model import VARIANCE_FLOOR, AcousticModel
from crowdscribe.engines.sphinx.adaptation.held_out import HeldOut
from crowdscribe.engines.sphinx.model import SphinxModel

BANDS = ((0, 5200), (0, 3600), (250, 3600))  # in Hz: where the filters that stay have their centres
_FEWEST_FILTERS = 10
_SECONDS_HEARD = 60
_WORTHWHILE_FIT = 0.05


def fitted_to_band(base: SphinxModel, utterances: Iterable[Utterance]) -> SphinxModel:
    """The base model, or a narrower one that tells the sounds of these samples apart better."""
    narrower = [one for band in BANDS if (one := narrowed(base.acoustic, *band))]
    if not narrower:
        return base
    read = (replace(one, sound=samples_of(one.sound)) for one in utterances)  # once, for all bands
    heard = HeldOut(base, read, _SECONDS_HEARD)
    best, best_fit = base, heard.fit(base) + _WORTHWHILE_FIT
    for acoustic in narrower:
        candidate = replace(base, acoustic=acoustic)
        if (fit := heard.fit(candidate)) > best_fit:
            best, best_fit = candidate, fit
    return best


def narrowed(model: AcousticModel, low: float, high: float) -> AcousticModel | None:
    """The model for the filters centred in this band. None if it cannot lose any of them."""
    front_end = model.front_end
    edges = front_end.filter_edges
    kept = [number for number, centre in enumerate(edges[1:-1]) if low <= centre <= high]
    filters, width = int(front_end.number("nfilt")), int(front_end.number("ncep"))
    is_plain = front_end.get("varnorm") != "yes" and model.feature_transform is None
    if not (is_plain and front_end.get("transform") == "dct" and model.means.shape[1] in (1, 3)):
        return None
    if not (_FEWEST_FILTERS <= len(kept) < filters and width > filters / 4):
        return None
    new_width = round(width * len(kept) / filters)  # The same detail, over less of the spectrum.
    lifter = front_end.number("lifter")
    every_coefficient = _cosines(filters, filters) / _lifts(filters, lifter, width)[:, None]
    to_new = _lifts(new_width, lifter, new_width)[:, None] * _cosines(new_width, len(kept))
    matrix = to_new @ every_coefficient[:, kept].T  # [new coefficient, old coefficient]

    # As [codebook, Gaussian, (cepstra, slopes, curvatures), coefficient], for any streams.
    codebooks, streams, gaussians, _ = model.means.shape
    means, variances = (
        values.swapaxes(1, 2).reshape(codebooks, gaussians, 3, width)
        for values in (model.means, model.variances)
    )
    # The coefficients that the old front end left out leak in. Their variance falls as 1 / n².
    last = (means[..., -1].var(axis=(0, 1)) + variances[..., -1].mean(axis=(0, 1)))[:, None]
    falling = ((width - 1) / np.arange(width, filters) / _lifts(width, lifter, width)[-1]) ** 2
    leaked = (last * falling) @ (matrix[:, width:] ** 2).T

    def in_streams(values: Floats) -> Floats:
        return values.reshape(codebooks, gaussians, streams, -1).swapaxes(1, 2).astype(np.float32)

    new_variances = in_streams(variances @ (matrix[:, :width] ** 2).T + leaked)
    return replace(
        model,
        front_end=front_end.with_filters(kept[0], len(kept), new_width, streams),
        means=in_streams(means @ matrix[:, :width].T),
        variances=np.where(model.is_proper, new_variances, np.float32(VARIANCE_FLOOR / 10)),
    )


def _cosines(coefficients: int, filters: int) -> Floats:
    """The orthonormal DCT-II, as [coefficient, filter]."""
    orders = np.arange(coefficients)[:, None]
    waves = np.cos(np.pi * orders * (np.arange(filters) + 0.5) / filters)
    cosines: Floats = waves * np.sqrt(np.where(orders, 2, 1) / filters)
    return cosines


def _lifts(coefficients: int, lifter: float, lifted: int) -> Floats:
    """The factor by which the front end multiplies each of its first `lifted` coefficients."""
    orders = np.arange(coefficients)
    return np.where(orders < lifted, 1 + lifter / 2 * np.sin(np.pi * orders / (lifter or 1)), 1)
