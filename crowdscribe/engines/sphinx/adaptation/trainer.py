"""Adapting a Sphinx model: its acoustics pass by pass, and its words."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from random import Random

import numpy as np

from crowdscribe.engines.interface import AdaptedWords, Pass, Sentences, Utterance
from crowdscribe.engines.sphinx.adaptation.band import fitted_to_band
from crowdscribe.engines.sphinx.adaptation.estimation import USUAL_PRIOR, Prior, estimate
from crowdscribe.engines.sphinx.adaptation.held_out import HeldOut
from crowdscribe.engines.sphinx.adaptation.recipes import GLOBAL_MLLR, RECIPES
from crowdscribe.engines.sphinx.adaptation.spool import spooled
from crowdscribe.engines.sphinx.adaptation.statistics import Statistics, accumulate
from crowdscribe.engines.sphinx.features import FRAMES_PER_SECOND, cepstra, is_audible
from crowdscribe.engines.sphinx.language_model.mixing import adapt_language_model
from crowdscribe.engines.sphinx.model import DICTIONARY, LANGUAGE_MODEL, SphinxModel
from crowdscribe.engines.sphinx.pronunciation.dictionary import write_dictionary
from crowdscribe.text.plurals import quantity

PRIORS = (Prior(8, share=0.5), Prior(8), Prior(4), Prior(2), USUAL_PRIOR)
_DEV_SECONDS = 180
_FEWEST_CLIPS_TO_HOLD_OUT = 12


@dataclass(frozen=True)
class SphinxTrainer:
    base: SphinxModel

    def adapt(
        self, utterances: Sequence[Utterance], recipe: str, report: Callable[[str], None]
    ) -> SphinxModel:
        """The third that sound least like the rest choose the last pass's prior, then join them.

        With several speakers those are other voices, so the model is not bent to the few it heard.
        """
        (*early, last), fits_band = RECIPES[recipe]
        base = self.base
        if fits_band:
            base = fitted_to_band(base, Random(0).sample(utterances, len(utterances)))
        with tempfile.TemporaryFile() as file:
            clips, current = spooled(utterances, file), base
            for step in early:
                statistics = accumulate(current, clips)
                report(_summary(step, statistics))
                current = estimate(base, statistics, step)
            apart = _other_voices(base, clips) if last.has_prior else []
            rest = sorted(set(range(len(clips))) - set(apart))
            statistics = accumulate(current, (clips[number] for number in rest))
            prior = _choose_prior(base, statistics, last, (clips[number] for number in apart))
            statistics += accumulate(current, (clips[number] for number in apart))
        report(_summary(last, statistics))
        adapted = estimate(base, statistics, last, prior)
        if base is not self.base:
            low, high = map(base.acoustic.front_end.number, ("lowerf", "upperf"))
            report(
                f"The speech has a narrow band: the model listens from {low:.0f} to {high:.0f} Hz"
            )
        return adapted

    def fit_band(self, utterances: Iterable[Utterance]) -> SphinxModel | None:
        fitted = fitted_to_band(self.base, utterances)
        return None if fitted is self.base else fitted

    def accumulate(self, utterances: Iterable[Utterance]) -> bytes:
        return accumulate(self.base, utterances).to_bytes()

    def estimate(
        self, step: Pass, chunks: Iterable[bytes], dev: Iterable[Utterance]
    ) -> SphinxModel:
        statistics = reduce(add, map(Statistics.from_bytes, chunks))
        return estimate(
            self.base, statistics, step, _choose_prior(self.base, statistics, step, dev)
        )

    def oov_rate(self, words: Iterable[str]) -> float:
        return self.base.lexicon.oov_rate(words)

    def adapt_dictionary(self, words: Iterable[str]) -> AdaptedWords:
        known, new = self.base.lexicon.dictionary, self.base.lexicon.new_entries(words)
        return AdaptedWords(
            lambda folder: write_dictionary(folder / DICTIONARY, {**known, **new}), len(new)
        )

    def adapt_language_model(
        self, sentences: Sentences, weight: float | None = None, dev: Sentences = ()
    ) -> AdaptedWords:
        base = self.base
        mixed = adapt_language_model(
            sentences, base.language_model, base.lexicon, weight=weight, dev_sentences=dev
        )
        return AdaptedWords(
            lambda folder: mixed.write(folder / LANGUAGE_MODEL, folder / DICTIONARY),
            len(mixed.new_words),
            mixed.weight,
            mixed.base_perplexity,
            mixed.perplexity,
        )


def _summary(step: Pass, statistics: Statistics) -> str:
    minutes = statistics.frames / FRAMES_PER_SECOND / 60
    skipped = f"; {statistics.skipped} could not be aligned" if statistics.skipped else ""
    return f"{step.label}: {quantity(statistics.clips, 'clip')}, {minutes:.1f} minutes{skipped}"


def _choose_prior(
    base: SphinxModel, statistics: Statistics, step: Pass, dev: Iterable[Utterance]
) -> Prior:
    """The one of PRIORS whose model best fits the first minutes of `dev`."""
    if not (step.has_prior and statistics.occupancy.any()):
        return USUAL_PRIOR
    held_out = HeldOut(estimate(base, statistics, GLOBAL_MLLR), dev, _DEV_SECONDS)
    if not held_out:
        return USUAL_PRIOR
    return max(PRIORS, key=lambda prior: held_out.fit(estimate(base, statistics, step, prior)))


def _other_voices(model: SphinxModel, clips: Iterable[Utterance]) -> list[int]:
    """The third of the clips at one end of the main axis of their mean spectra, outermost first."""
    spectra = {
        number: frames[frames[:, 0] >= np.median(frames[:, 0])].mean(axis=0)
        for number, clip in enumerate(clips)
        if is_audible(frames := cepstra(model, clip.sound))
    }
    if len(spectra) < _FEWEST_CLIPS_TO_HOLD_OUT:
        return []
    centred = np.array([*spectra.values()], np.float64)
    centred -= centred.mean(axis=0)
    places = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    places *= np.sign((places**3).sum()) or 1  # An axis has no direction: take its longer tail.
    numbers = list(spectra)
    return [numbers[index] for index in np.argsort(-places, kind="stable")[: len(places) // 3]]
