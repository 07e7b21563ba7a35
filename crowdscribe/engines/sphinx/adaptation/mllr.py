"""Maximum likelihood linear regression of the means, over a tree of classes.

Leggetter and Woodland, "Maximum likelihood linear regression for speaker adaptation of continuous
density hidden Markov models", Computer Speech and Language 9(2), 1995.
"""

import numpy as np

from crowdscribe.audio.samples import Floats, Integers
from crowdscribe.engines.sphinx.acoustic.model import VARIANCE_FLOOR, AcousticModel
from crowdscribe.engines.sphinx.adaptation.statistics import Statistics


def regress_means(
    base: AcousticModel,
    statistics: Statistics,
    classes: Integers,
    parent: Floats,
    prior_frames: float,
) -> Floats:
    """The base means under one affine transform for each class of codebooks and each stream.

    Each class is also given `prior_frames` imaginary frames that lie at its `parent` means, so
    one with little speech stays near them.
    """
    means = parent.astype(np.float64)
    for number in np.unique(classes):
        members = classes == number
        for stream in range(means.shape[1]):
            chosen = np.zeros(means.shape[:3], bool)
            chosen[members, stream] = base.is_proper[members, stream, :, 0]
            if chosen.any():
                occupancy = statistics.occupancy[chosen].astype(np.float64)
                means[chosen] += _weighted_fit(
                    base.means[chosen],
                    precisions=1 / np.maximum(base.variances[chosen], VARIANCE_FLOOR),
                    frames=occupancy + prior_frames / chosen.sum(),
                    residuals=statistics.sums[chosen] - occupancy * means[chosen],
                )
    return means.astype(np.float32)


def _weighted_fit(means: Floats, precisions: Floats, frames: Floats, residuals: Floats) -> Floats:
    """The affine function of `means` nearest to residuals / frames; all are [Gaussian, :]."""
    inputs = np.hstack([means, np.ones((len(means), 1))])
    weights = (precisions * frames).T
    normal = np.stack([(inputs.T * row) @ inputs for row in weights])
    # A class may have fewer Gaussians than its transform has columns.
    normal += np.eye(inputs.shape[1]) * (normal * 1e-6 + 1e-9)
    rows = np.linalg.solve(normal, ((precisions * residuals).T @ inputs)[..., None])[..., 0]
    fitted: Floats = inputs @ rows.T
    return fitted
