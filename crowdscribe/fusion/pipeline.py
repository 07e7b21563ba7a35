"""The stages in a row: drafting, buying and aligning answers, learning from them, and fusing."""

from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from pathlib import Path

from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.formats.answer_table import read_answers
from crowdscribe.formats.clip_names import same_clips
from crowdscribe.formats.draft import Draft
from crowdscribe.formats.draft_table import read_drafts
from crowdscribe.formats.glossary_file import read_glossary
from crowdscribe.fusion.align.clips import AlignedClips, align_clips
from crowdscribe.fusion.buying.budget import Prospect
from crowdscribe.fusion.buying.draft_replay import buy_for_drafts
from crowdscribe.fusion.buying.replay import buy
from crowdscribe.fusion.consensus import Consensus
from crowdscribe.fusion.drafts.drafted import Drafted
from crowdscribe.fusion.learning import learn_history
from crowdscribe.fusion.methods import fuse_clips, verdicts
from crowdscribe.fusion.ranking.chances import Rankers
from crowdscribe.fusion.settings import ALPHA, BETA, EMPTY_CONFIDENCE, Settings
from crowdscribe.fusion.terms import with_terms
from crowdscribe.fusion.verdict import Summary, Verdict
from crowdscribe.fusion.workers.history import History

AnyPath = str | PathLike[str]


def fuse(
    answers: AnyPath | Iterable[Answer | tuple[str, str, str]],
    *,
    method: str = "best",
    language: str = "en",
    audio: AnyPath | None = None,
    model: AnyPath | None = None,
    drafts: AnyPath | Mapping[str, str] | None = None,
    gold: Mapping[str, str] | None = None,
    budget: float | None = None,
    glossary: AnyPath | Iterable[str] = (),
    alpha: float = ALPHA,
    beta: float = BETA,
    empty_confidence: float = EMPTY_CONFIDENCE,
) -> dict[str, Consensus]:
    """Each clip's consensus, from a table's path or from (clip, worker, text) rows.

    `audio` is a folder with a file for each clip, which `model` drafts. `drafts` has another
    recogniser's instead: a table's path, or texts by clip. `gold` has trusted texts for some clips,
    from which skill is learned. With a `budget`, only that many answers a clip are used on average,
    where they help most. A `glossary` is a file's path, or the terms as they should be spelled.
    """
    settings = Settings(method, language, alpha, beta, empty_confidence)
    if isinstance(answers, str | PathLike):
        rows = read_answers(Path(answers), language=language)
    else:
        rows = [_as_answer(row, number) for number, row in enumerate(answers, 1)]
    drafted = None if drafts is None else given_drafts(drafts, rows, language)
    if isinstance(glossary, str | PathLike):
        glossary = read_glossary(Path(glossary), language)
    return Pipeline(
        rows,
        settings,
        audio=audio,
        model=model,
        drafts=drafted,
        gold=gold,
        budget=budget,
        glossary=glossary,
    ).consensuses()


def given_drafts(
    source: AnyPath | Mapping[str, str], answers: list[Answer], language: str
) -> dict[str, Drafted]:
    """Under the names that the answers give the same clips."""
    if isinstance(source, str | PathLike):
        drafts = read_drafts(Path(source), language)
    elif all(isinstance(one, str) for pair in source.items() for one in pair):
        drafts = {clip: Draft.of_text(text) for clip, text in source.items()}
    else:
        raise InputError("the drafts must be a table's path, or strings by the clip's name")
    clips = {answer.clip for answer in answers}
    meant = same_clips(drafts, clips)
    drafted = {meant.get(clip, clip): Drafted(draft) for clip, draft in drafts.items()}
    if clips and drafted and clips.isdisjoint(drafted):
        raise InputError(f"no draft is of a clip that has an answer, such as {min(clips)!r}")
    return drafted


class Pipeline:
    """One table, made ready to fuse. The arguments are those of `fuse`.

    With `drafts={}`, the audio only judges the answers, and is not drafted.
    """

    def __init__(
        self,
        answers: list[Answer],
        settings: Settings,
        *,
        audio: AnyPath | None = None,
        model: AnyPath | None = None,
        drafts: Mapping[str, Drafted] | None = None,
        gold: Mapping[str, str] | None = None,
        budget: float | None = None,
        glossary: Iterable[str] = (),
        rankers: Rankers | None = None,
    ) -> None:
        if model is not None and audio is None:
            raise InputError("a speech model is of no use without the audio")
        if drafts and audio is not None:
            raise InputError("give the drafts or the audio to draft from, not both")
        if drafts and settings.method != "best":
            raise InputError(f"{settings.method} takes no drafts: use the method best")
        self._settings, self._gold, self._rankers = settings, gold, rankers
        self._glossary = tuple(glossary)
        language, sound = settings.language, None
        if audio is not None:
            # Imported here: it loads the audio decoders, which a table alone does not need.
            from crowdscribe.fusion.sound.clip_audio import ClipAudio

            sound = ClipAudio(Path(audio), answers, fspath(model) if model else None, language)
            if drafts is None and settings.method == "best":
                drafts = sound.drafts(self._glossary)
        if budget is None:
            self._aligned = align_clips(answers, language, drafts)
        elif drafts:
            self._aligned = buy_for_drafts(answers, drafts, budget, language, self._worth)
        else:
            self._aligned = buy(answers, budget, language, self._appraise)
        self._evidence = sound.evidence(self._aligned) if sound else {}

    def consensuses(self) -> dict[str, Consensus]:
        history = self._history()
        fused = fuse_clips(self._aligned, self._settings, history, self._evidence, self._rankers)
        return with_terms(fused, self._glossary)

    def verdicts(self) -> Iterable[Verdict]:
        history = History() if self._settings.method == "rover" else self._history()
        return verdicts(self._aligned, self._settings, history, self._evidence, self._rankers)

    def summaries(self) -> list[Summary]:
        if self._glossary:
            return [
                Summary(clip, one.text, one.readable, one.confidence, one.used, one.doubtful)
                for clip, one in self.consensuses().items()
            ]
        return sorted(summary for one in self.verdicts() for summary in one.summaries())

    def _history(self) -> History:
        return learn_history(
            self._aligned, evidence=self._evidence, gold=self._gold, rankers=self._rankers
        )

    def _appraise(self, bought: AlignedClips, changed: AlignedClips) -> dict[str, Prospect]:
        found = self._by_text(bought, changed)
        return {clip: prospect for one in found for clip, prospect in one.prospects()}

    def _worth(self, bought: AlignedClips) -> dict[str, float]:
        return {
            clip.name: words
            for one in self._by_text(bought, bought)
            for clip, words in zip(one.ballots.clips, one.forecast.worth.tolist(), strict=True)
        }

    def _by_text(self, bought: AlignedClips, changed: AlignedClips) -> Iterable[Verdict]:
        """Hearing a clip again after each purchase would cost the most time."""
        history = learn_history(bought, gold=self._gold, rankers=self._rankers)
        return verdicts(changed, self._settings, history, {}, self._rankers)


def _as_answer(row: object, number: int) -> Answer:
    match row:
        case Answer(str(), str(), str()):
            return row
        case (str() as clip, str() as worker, str() as text):
            return Answer(clip, worker, text)
    raise InputError(f"answer {number} is not three strings (clip, worker, text): {row!r:.80}")
