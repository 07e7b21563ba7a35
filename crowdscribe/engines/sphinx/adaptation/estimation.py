"""A new model from the statistics of one pass."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from crowdscribe.audio.samples import Floats
from crowdscribe.engines.interface import Pass
from crowdscribe.engines.sphinx.acoustic.model import AcousticModel
from crowdscribe.engines.sphinx.adaptation import posterior
from crowdscribe.engines.sphinx.adaptation.mllr import regress_means
from crowdscribe.engines.sphinx.adaptation.recipes import GLOBAL_MLLR, MAP, PHONE_MLLR
from crowdscribe.engines.sphinx.adaptation.statistics import Statistics
from crowdscribe.engines.sphinx.model import SphinxModel
from crowdscribe.errors import InputError


class Prior(NamedTuple):
    strength: float = 1  # multiplies the frames that the base model is usually taken to be worth
    # Of the means' movement. Any number of frames from a few voices is still only a few voices.
    share: float = 1


USUAL_PRIOR = Prior()


def estimate(
    base: SphinxModel, statistics: Statistics, step: Pass, prior: Prior = USUAL_PRIOR
) -> SphinxModel:
    """The model after a pass whose statistics were accumulated with the last pass's."""
    if not statistics.occupancy.any():
        raise InputError("no clip could be aligned with its transcript: nothing to adapt on")
    original, times = base.acoustic, prior.strength
    if step == GLOBAL_MLLR:
        acoustic = replace(original, means=_global_means(original, statistics))
    elif step == PHONE_MLLR:
        acoustic = replace(original, means=_phone_means(original, statistics, 300))
    elif step == MAP:
        expected = replace(original, means=_phone_means(original, statistics, 300))
        acoustic = _posterior(expected, statistics, 10 * times, 20 * times, 50 * times)
    else:
        means = _phone_means(original, statistics, 1000 * times)
        expected = replace(
            original,
            means=means,
            variances=posterior.rebalanced_variances(original, statistics, means),
            weights=posterior.shared_weights(original, statistics, 5 * times),
        )
        acoustic = _posterior(expected, statistics, 15 * times, 70 * times, 20 * times)
    if prior.share < 1:
        moved = prior.share * (acoustic.means - original.means)
        acoustic = replace(acoustic, means=original.means + moved)
    return replace(base, acoustic=acoustic)


def _global_means(base: AcousticModel, statistics: Statistics) -> Floats:
    return regress_means(base, statistics, np.zeros(len(base.means), int), base.means, 50)


def _phone_means(base: AcousticModel, statistics: Statistics, prior_frames: float) -> Floats:
    parent = _global_means(base, statistics)
    return regress_means(base, statistics, base.phone_of_codebook, parent, prior_frames)


def _posterior(
    prior: AcousticModel,
    statistics: Statistics,
    mean_frames: float,
    variance_frames: float,
    weight_frames: float,
) -> AcousticModel:
    means = posterior.posterior_means(prior, statistics, mean_frames)
    return replace(
        prior,
        means=means,
        variances=posterior.posterior_variances(prior, statistics, means, variance_frames),
        weights=posterior.posterior_weights(prior, statistics, weight_frames),
    )
