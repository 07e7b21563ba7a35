"""Constrained MLLR: one affine transform of the features, across all streams.

Gales, "Maximum likelihood linear transformations for HMM-based speech recognition", Computer
Speech and Language 12(2), 1998.
"""

from dataclasses import replace

import numpy as np

from crowdscribe.speech.acoustic_model import AcousticModel
from crowdscribe.speech.adaptation.statistics import Statistics

_SWEEPS = 10


def transform_features(
    model: AcousticModel, statistics: Statistics, prior_frames: float
) -> AcousticModel:
    """pocketsphinx's feature_transform has no offset, so the means take that part."""
    size = len(statistics.targets)
    frames = float(statistics.occupancy[:, 0].sum())
    identity = np.eye(size, size + 1)
    # The prior is a quadratic pull toward no change, as strong as that many average frames.
    pull = statistics.scatter * np.eye(size + 1) * (prior_frames / frames) + 1e-6 * np.eye(size + 1)
    inverses = np.linalg.inv(statistics.scatter + pull)
    targets = statistics.targets + np.einsum("ijk,ik->ij", pull, identity)
    transform = identity.copy()
    for _ in range(_SWEEPS):
        for row, (inverse, target) in enumerate(zip(inverses, targets, strict=True)):
            cofactors = np.append(np.linalg.inv(transform[:, :size])[:, row], 0)
            a, b = cofactors @ inverse @ cofactors, cofactors @ inverse @ target
            step = (np.sqrt(b * b + 4 * a * frames) - b) / (2 * a)
            transform[row] = inverse @ (step * cofactors + target)
    matrix, offset = transform[:, :size], transform[:, size]
    if model.feature_transform is not None:
        matrix = matrix @ model.feature_transform
    shift = offset.reshape(model.means.shape[1], 1, -1) * model.is_proper
    return replace(
        model,
        feature_transform=matrix.astype(np.float32),
        means=(model.means - shift).astype(np.float32),
    )
