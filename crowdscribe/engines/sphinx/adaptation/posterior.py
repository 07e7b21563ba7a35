"""Maximum a posteriori estimates: each parameter moves as far as its own frames justify.

Gauvain and Lee, "Maximum a posteriori estimation for multivariate Gaussian mixture observations
of Markov chains", IEEE Transactions on Speech and Audio Processing 2(2), 1994.
"""

import numpy as np

from crowdscribe.audio.samples import Floats, Integers
from crowdscribe.engines.sphinx.acoustic.model import VARIANCE_FLOOR, AcousticModel
from crowdscribe.engines.sphinx.acoustic.parameters import normalised_weights, quantised_weights
from crowdscribe.engines.sphinx.adaptation.statistics import Statistics

_SMALLEST_VARIANCE_RATIO = 0.05
_SCALING_FRAMES = 500


def posterior_means(base: AcousticModel, statistics: Statistics, prior_frames: float) -> Floats:
    means = (statistics.sums + prior_frames * base.means) / (statistics.occupancy + prior_frames)
    return np.where(base.is_proper, means, base.means).astype(np.float32)


def deviations(statistics: Statistics, means: Floats) -> Floats:
    """Each Gaussian's sum of squared distances from these means."""
    centre = means.astype(np.float64)
    squared = statistics.squares - 2 * centre * statistics.sums + statistics.occupancy * centre**2
    return np.maximum(squared, 0)


def rebalanced_variances(base: AcousticModel, statistics: Statistics, means: Floats) -> Floats:
    """The base variances, wider in each dimension that is noisier in this speech than the rest.

    Their volume may grow but not shrink: a fit to few voices is tighter than new speech bears.
    """
    spread = (
        base.is_proper * deviations(statistics, means) / np.maximum(base.variances, VARIANCE_FLOOR)
    )
    frames = (base.is_proper * statistics.occupancy).sum(axis=(0, 2), keepdims=True)
    factors = (spread.sum(axis=(0, 2), keepdims=True) + _SCALING_FRAMES) / (
        frames + _SCALING_FRAMES
    )
    factors /= min(np.exp(np.log(factors).mean()), 1)
    return np.where(base.is_proper, base.variances * factors, base.variances).astype(np.float32)


def posterior_variances(
    base: AcousticModel, statistics: Statistics, means: Floats, prior_frames: float
) -> Floats:
    total = deviations(statistics, means) + prior_frames * base.variances
    variances = total / (statistics.occupancy + prior_frames)
    variances = np.maximum(variances, _SMALLEST_VARIANCE_RATIO * base.variances)
    return np.where(base.is_proper, variances, base.variances).astype(np.float32)


def shared_weights(base: AcousticModel, statistics: Statistics, prior_frames: float) -> Floats:
    """The base weights, leaning to the Gaussians that this speech uses more than expected.

    Most senones have a few frames or none, but in a tied model they share their Gaussians with
    the rest of their phone, and so can learn from its frames, and then from those of its state.
    """
    weights = base.mixtures
    if base.is_tied:
        frames = statistics.counts.sum(axis=2, keepdims=True)
        for groups in (base.phones.phone_of_senone, base.phones.phone_state_of_senone):
            seen = _totals(statistics.counts, groups) + prior_frames
            expected = _totals(frames * weights, groups) + prior_frames
            weights = normalised_weights(weights * (seen / expected)[groups])
    return weights


def _totals(values: Floats, groups: Integers) -> Floats:
    return np.stack([values[groups == group].sum(axis=0) for group in range(groups.max() + 1)])


def posterior_weights(base: AcousticModel, statistics: Statistics, prior_frames: float) -> Floats:
    counts = statistics.counts + np.float32(prior_frames) * base.mixtures
    return quantised_weights(counts) if base.is_tied else normalised_weights(counts)
