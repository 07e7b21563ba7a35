"""Run a recipe's passes in one process."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from crowdscribe.speech.adaptation.held_out import held_out_fit
from crowdscribe.speech.adaptation.recipes import DEFAULT_RECIPE, PRIORS, RECIPES, Pass, estimate
from crowdscribe.speech.adaptation.statistics import Statistics, Utterance, accumulate
from crowdscribe.speech.features import FRAMES_PER_SECOND, cepstra
from crowdscribe.speech.model import SpeechModel

MAX_DEV_FRAMES = 180 * FRAMES_PER_SECOND
_HELD_OUT_EVERY = 8
_MAX_HELD_OUT_CLIPS = 30
_MIN_HELD_OUT_CLIPS = 4


def adapt(
    base: SpeechModel,
    utterances: Sequence[Utterance],
    recipe: str = DEFAULT_RECIPE,
    dev: Sequence[Utterance] | None = None,
    progress: Callable[[Pass, Statistics], None] | None = None,
) -> SpeechModel:
    """`utterances` is read once a pass, so it may be a sequence that loads them from disk.

    The last pass's prior is chosen on `dev`. With none, a few of the utterances serve, and join
    the rest for the last estimate.
    """
    *early, last = RECIPES[recipe]
    borrowed = _held_out(len(utterances)) if dev is None and last.has_prior else range(0)

    def training() -> Iterator[Utterance]:
        return (utterances[n] for n in range(len(utterances)) if n not in borrowed)

    current = base
    for step in early:
        statistics = accumulate(current, training())
        if progress:
            progress(step, statistics)
        current = estimate(base, current, statistics, step)
    statistics = accumulate(current, training())
    prior = choose_prior(base, current, statistics, last, dev or (utterances[n] for n in borrowed))
    if borrowed:
        statistics += accumulate(current, (utterances[n] for n in borrowed))
    if progress:
        progress(last, statistics)
    return estimate(base, current, statistics, last, prior)


def choose_prior(
    base: SpeechModel,
    current: SpeechModel,
    statistics: Statistics,
    step: Pass,
    dev: Iterable[Utterance],
) -> float:
    """The one of PRIORS whose model best fits the first three minutes of `dev`."""
    sample = list(_first_minutes(base, dev)) if step.has_prior else []
    if not sample:
        return PRIORS[0]
    return max(
        PRIORS,
        key=lambda prior: held_out_fit(estimate(base, current, statistics, step, prior), sample),
    )


def _held_out(count: int) -> range:
    every = max(_HELD_OUT_EVERY, count // _MAX_HELD_OUT_CLIPS)
    numbers = range(every // 2, count, every)
    return numbers if len(numbers) >= _MIN_HELD_OUT_CLIPS else range(0)


def _first_minutes(model: SpeechModel, utterances: Iterable[Utterance]) -> Iterator[Utterance]:
    frames = 0
    for utterance in utterances:
        coefficients = cepstra(model, utterance.sound)
        yield replace(utterance, sound=coefficients)
        frames += len(coefficients)
        if frames >= MAX_DEV_FRAMES:
            return
