"""Run a recipe's passes in one process."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from random import Random

import numpy as np

from crowdscribe.engines.sphinx.adaptation.band import fitted_to_band
from crowdscribe.engines.sphinx.adaptation.held_out import HeldOut
from crowdscribe.engines.sphinx.adaptation.recipes import (
    DEFAULT_RECIPE,
    RECIPES,
    USUAL_PRIOR,
    Pass,
    Prior,
    estimate,
)
from crowdscribe.engines.sphinx.adaptation.spool import Spool
from crowdscribe.engines.sphinx.adaptation.statistics import Statistics, Utterance, accumulate
from crowdscribe.engines.sphinx.features import is_audible
from crowdscribe.engines.sphinx.model import SpeechModel

PRIORS = (Prior(8, share=0.5), Prior(8), Prior(4), Prior(2), USUAL_PRIOR)
_DEV_SECONDS = 180
_FEWEST_CLIPS_TO_HOLD_OUT = 12


def adapt(
    base: SpeechModel,
    utterances: Sequence[Utterance],
    recipe: str = DEFAULT_RECIPE,
    progress: Callable[[Pass, Statistics], None] | None = None,
) -> SpeechModel:
    """Each utterance is read once or twice, so the sequence may load their samples from disk.

    The third that sound least like the rest choose the last pass's prior, and then join them.
    With several speakers those are other voices, so the model is not bent to the few it heard.
    """
    (*early, last), fits_band = RECIPES[recipe]
    if fits_band:
        order = Random(0).sample(range(len(utterances)), len(utterances))
        base = fitted_to_band(base, (utterances[number] for number in order))
    with tempfile.TemporaryFile() as file:
        spool = Spool(base, utterances, file)
        current = base
        for step in early:
            statistics = accumulate(current, spool)
            if progress:
                progress(step, statistics)
            current = estimate(base, statistics, step)
        apart = _other_voices(spool) if last.has_prior else []
        rest = sorted(set(range(len(utterances))) - set(apart))
        statistics = accumulate(current, map(spool.get, rest))
        prior = choose_prior(base, statistics, last, map(spool.get, apart))
        statistics += accumulate(current, map(spool.get, apart))
    if progress:
        progress(last, statistics)
    return estimate(base, statistics, last, prior)


def choose_prior(
    base: SpeechModel, statistics: Statistics, step: Pass, dev: Iterable[Utterance]
) -> Prior:
    """The one of PRIORS whose model best fits the first minutes of `dev`."""
    if not (step.has_prior and statistics.occupancy.any()):
        return USUAL_PRIOR
    held_out = HeldOut(estimate(base, statistics, Pass.GLOBAL_MLLR), dev, _DEV_SECONDS)
    if not held_out:
        return USUAL_PRIOR
    return max(PRIORS, key=lambda prior: held_out.fit(estimate(base, statistics, step, prior)))


def _other_voices(spool: Spool) -> list[int]:
    """The third of the clips at one end of the main axis of their mean spectra, outermost first."""
    spectra = {
        number: clip.sound[clip.sound[:, 0] >= np.median(clip.sound[:, 0])].mean(axis=0)
        for number, clip in enumerate(spool)
        if is_audible(clip.sound)
    }
    if len(spectra) < _FEWEST_CLIPS_TO_HOLD_OUT:
        return []
    centred = np.array([*spectra.values()], np.float64)
    centred -= centred.mean(axis=0)
    places = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    places *= np.sign((places**3).sum()) or 1  # An axis has no direction: take its longer tail.
    numbers = list(spectra)
    return [numbers[index] for index in np.argsort(-places, kind="stable")[: len(places) // 3]]
