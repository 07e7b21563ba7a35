"""Maximum a posteriori estimates: each parameter moves as far as its own frames justify.

Gauvain and Lee, "Maximum a posteriori estimation for multivariate Gaussian mixture observations
of Markov chains", IEEE Transactions on Speech and Audio Processing 2(2), 1994.
"""

import numpy as np

from crowdscribe.speech.acoustic_model import AcousticModel
from crowdscribe.speech.adaptation.statistics import Statistics
from crowdscribe.speech.arrays import Floats
from crowdscribe.speech.sphinx.parameters import normalised_weights, quantised_weights

_SMALLEST_VARIANCE_RATIO = 0.05


def posterior_means(
    base: AcousticModel, statistics: Statistics, prior: Floats, prior_frames: float
) -> Floats:
    means = (statistics.sums + prior_frames * prior) / (statistics.occupancy + prior_frames)
    return np.where(base.is_proper, means, base.means).astype(np.float32)


def deviations(statistics: Statistics, means: Floats) -> Floats:
    """Each Gaussian's sum of squared distances from these means."""
    centre = means.astype(np.float64)
    squared = statistics.squares - 2 * centre * statistics.sums + statistics.occupancy * centre**2
    return np.maximum(squared, 0)


def posterior_variances(
    base: AcousticModel, statistics: Statistics, means: Floats, prior: Floats, prior_frames: float
) -> Floats:
    total = deviations(statistics, means) + prior_frames * prior
    variances = total / (statistics.occupancy + prior_frames)
    variances = np.maximum(variances, _SMALLEST_VARIANCE_RATIO * base.variances)
    return np.where(base.is_proper, variances, base.variances).astype(np.float32)


def posterior_weights(
    base: AcousticModel, statistics: Statistics, prior: Floats, prior_frames: float
) -> Floats:
    counts = statistics.counts + np.float32(prior_frames) * prior
    return quantised_weights(counts) if base.is_tied else normalised_weights(counts)
