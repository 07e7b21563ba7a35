"""The methods of captioning by name: live, and for a finished event as a whole."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from crowdscribe.audio.samples import Seconds
from crowdscribe.captions.astar.chunks import ChunkCaptioner
from crowdscribe.captions.astar.trigram_search import fuse_with_trigram
from crowdscribe.captions.best.captioner import BestCaptioner
from crowdscribe.captions.best.costs import LED, TUNED
from crowdscribe.captions.best.prompt import PromptCaptioner
from crowdscribe.captions.captioner import TICK, Captioner
from crowdscribe.captions.limits import MAX_EVENT_SECONDS
from crowdscribe.captions.readable import ReadableCaptioner
from crowdscribe.captions.replay import fixed_words, replay
from crowdscribe.captions.settings import CaptionSettings, Method
from crowdscribe.captions.words import CaptionWord, TypedWord
from crowdscribe.engines.english import english_trigrams
from crowdscribe.engines.interface import DraftingModel, HeardWord, PartialHypothesis
from crowdscribe.fusion.astar.alignment import AstarSettings
from crowdscribe.fusion.astar.pieces import Times, Words
from crowdscribe.fusion.astar.vote import VotedColumn, fuse_by_astar
from crowdscribe.text.languages import language_code
from crowdscribe.text.ngrams.trigrams import Trigrams

LIVE_HOLD: Seconds = 8.5
LED_HOLD: Seconds = 4  # from a word's start
LED_PATIENCE: Seconds = 1.2  # which comes to the caption paper's 5 seconds from a word's end
PAPER_CHUNK: Seconds = 15
_LIVE_BEAM = 48
_WHOLE_HOLD, _WHOLE_STEP, _WHOLE_BEAM = 20, 40, 128


def trigrams_for(language: str, model: DraftingModel | None) -> Trigrams | None:
    if model and (own := model.trigrams()):
        return own
    return english_trigrams() if language_code(language) == "en" else None


def live_captioner(settings: CaptionSettings, model: Trigrams | None) -> Captioner:
    if settings.method != Method.BEST:
        return _readable(settings, _in_chunks(settings, model, settings.chunk or PAPER_CHUNK))
    if not settings.neural:
        return _readable(settings, _best(settings, model, settings.chunk or LIVE_HOLD, _LIVE_BEAM))
    search = _best(settings, model, max(settings.chunk or 0, LIVE_HOLD), _LIVE_BEAM)
    holds = (settings.chunk, 0) if settings.chunk else (LED_HOLD, LED_PATIENCE)
    return _readable(settings, PromptCaptioner(search, *holds))


def _readable(settings: CaptionSettings, captioner: Captioner) -> Captioner:
    return ReadableCaptioner(captioner, settings.language, settings.terms)


def as_fixed_live(
    settings: CaptionSettings,
    model: Trigrams | None,
    typed: Sequence[TypedWord],
    hypotheses: Iterable[PartialHypothesis] = (),
) -> list[CaptionWord]:
    # What a chunk comes to does not depend on the updates inside it.
    tick = TICK if settings.method == Method.BEST else settings.chunk or PAPER_CHUNK
    return fixed_words(replay(live_captioner(settings, model), typed, hypotheses, tick))


def as_a_whole(
    settings: CaptionSettings,
    model: Trigrams | None,
    typed: Sequence[TypedWord],
    heard: Sequence[HeardWord] = (),
    report: Callable[[Seconds], None] = lambda _: None,
) -> list[CaptionWord]:
    """With hindsight. `report` is told how far into the event the work has come."""
    if settings.method != Method.BEST:
        whole = 2 * MAX_EVENT_SECONDS
        return fixed_words(
            replay(_readable(settings, _in_chunks(settings, model, whole)), typed, tick=whole)
        )
    hypotheses = [PartialHypothesis([word], [], word.end, word.end) for word in heard]
    # A quick first pass over the opening learns the typists' habits, which live takes a while.
    rehearsal = _best(settings, model, LIVE_HOLD, _LIVE_BEAM)
    for now, _ in replay(rehearsal, typed, hypotheses, _WHOLE_HOLD):
        if now > 15 * _WHOLE_HOLD:
            break
    captioner = _best(settings, model, _WHOLE_HOLD, _WHOLE_BEAM)
    captioner.typists = {name: typist.rested() for name, typist in rehearsal.typists.items()}
    words = []
    for now, update in replay(_readable(settings, captioner), typed, hypotheses, _WHOLE_STEP):
        words += update.fixed
        report(now)
    return words


def _best(
    settings: CaptionSettings, model: Trigrams | None, hold: Seconds, beam: int
) -> BestCaptioner:
    costs = LED if settings.neural else TUNED
    return BestCaptioner(settings.language, model, hold, beam, settings.min_votes or 1, costs)


def _in_chunks(settings: CaptionSettings, model: Trigrams | None, chunk: Seconds) -> Captioner:
    astar = AstarSettings(settings.heuristic_weight, beam_seconds=settings.beam_seconds)
    if settings.min_votes or settings.method == Method.ASTAR_LM:
        astar = replace(astar, min_votes=settings.min_votes or 1)

    def combine(sequences: Words, times: Times) -> list[VotedColumn]:
        if settings.method == Method.ASTAR_LM:
            return fuse_with_trigram(sequences, times, astar, model)
        return fuse_by_astar(sequences, astar, times=times, language_model=model)

    return ChunkCaptioner(settings.language, chunk, combine)
