"""The adaptation methods, each a sequence of passes over the speech."""

from dataclasses import replace
from enum import Enum

import numpy as np

from crowdscribe.errors import InputError
from crowdscribe.speech.acoustic_model import AcousticModel
from crowdscribe.speech.adaptation import posterior
from crowdscribe.speech.adaptation.mllr import regress_means
from crowdscribe.speech.adaptation.statistics import Statistics
from crowdscribe.speech.arrays import Floats
from crowdscribe.speech.model import SpeechModel


class Pass(Enum):
    GLOBAL_MLLR = "global MLLR"
    PHONE_MLLR = "MLLR per base phone"
    MAP = "MAP"

    @property
    def has_prior(self) -> bool:
        return self is Pass.MAP


RECIPES: dict[str, tuple[Pass, ...]] = {
    "best": (Pass.PHONE_MLLR, Pass.PHONE_MLLR, Pass.MAP),
    "global": (Pass.GLOBAL_MLLR,),
    "per-phone": (Pass.PHONE_MLLR,),
    "map": (Pass.PHONE_MLLR, Pass.PHONE_MLLR, Pass.MAP),
}
DEFAULT_RECIPE = "best"
PRIORS = (1.0, 0.5, 2.0, 4.0)  # multiples of a pass's usual prior; a tie goes to the first


def estimate(
    base: SpeechModel, current: SpeechModel, statistics: Statistics, step: Pass, prior: float = 1.0
) -> SpeechModel:
    """The model after a pass whose statistics were accumulated with `current`."""
    if not statistics.occupancy.any():
        raise InputError("no clip could be aligned with its transcript: nothing to adapt on")
    original, acoustic = base.acoustic, current.acoustic
    if step is Pass.GLOBAL_MLLR:
        acoustic = replace(acoustic, means=_global_means(original, statistics))
    elif step is Pass.PHONE_MLLR:
        acoustic = replace(acoustic, means=_phone_means(original, statistics))
    else:
        means = _phone_means(original, statistics)
        means = posterior.posterior_means(original, statistics, means, 10 * prior)
        acoustic = replace(
            acoustic,
            means=means,
            variances=posterior.posterior_variances(
                original, statistics, means, original.variances, 20 * prior
            ),
            weights=posterior.posterior_weights(
                original, statistics, original.mixtures, 50 * prior
            ),
        )
    return replace(current, acoustic=acoustic)


def _global_means(base: AcousticModel, statistics: Statistics) -> Floats:
    return regress_means(base, statistics, np.zeros(len(base.means), int), base.means, 50)


def _phone_means(base: AcousticModel, statistics: Statistics) -> Floats:
    parent = _global_means(base, statistics)
    return regress_means(base, statistics, base.phone_of_codebook, parent, 300)
