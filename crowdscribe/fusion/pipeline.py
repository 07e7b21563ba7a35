"""The stages in a row: answers are bought, aligned and heard, workers learned, and clips fused."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

from crowdscribe.engines.registry import load_model
from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.formats.answer_table import read_answers
from crowdscribe.formats.audio_folder import audio_by_clip
from crowdscribe.fusion.align.clips import AlignedClips, align_clips
from crowdscribe.fusion.buying.budget import Prospect
from crowdscribe.fusion.buying.replay import buy
from crowdscribe.fusion.consensus import Consensus
from crowdscribe.fusion.methods import fuse_clips, verdicts
from crowdscribe.fusion.ranking.chances import Rankers
from crowdscribe.fusion.settings import ALPHA, BETA, EMPTY_CONFIDENCE, Settings
from crowdscribe.fusion.sound.evidence import Evidence
from crowdscribe.fusion.verdict import Summary, Verdict
from crowdscribe.fusion.workers.history import History, learn_history
from crowdscribe.text.languages import language_code

AnyPath = str | PathLike[str]


def fuse(
    answers: AnyPath | Iterable[Answer | tuple[str, str, str]],
    *,
    method: str = "best",
    language: str = "en",
    audio: AnyPath | None = None,
    model: AnyPath | None = None,
    gold: Mapping[str, str] | None = None,
    budget: float | None = None,
    alpha: float = ALPHA,
    beta: float = BETA,
    empty_confidence: float = EMPTY_CONFIDENCE,
) -> dict[str, Consensus]:
    """Each clip's consensus, from a table's path or from (clip, worker, text) rows.

    `audio` is a folder with a file for each clip, and `model` a speech model's folder. `gold`
    has trusted texts for some clips, from which the workers' skill is learned. With a `budget`,
    only that many answers a clip are used on average, where they help most.
    """
    settings = Settings(method, language, alpha, beta, empty_confidence)
    if isinstance(answers, str | PathLike):
        rows = read_answers(Path(answers), language=language)
    else:
        rows = [_as_answer(row, number) for number, row in enumerate(answers, 1)]
    return Pipeline(
        rows, settings, audio=audio, model=model, gold=gold, budget=budget
    ).consensuses()


class Pipeline:
    """One table, made ready to fuse. The arguments are those of `fuse`."""

    def __init__(
        self,
        answers: list[Answer],
        settings: Settings,
        *,
        audio: AnyPath | None = None,
        model: AnyPath | None = None,
        gold: Mapping[str, str] | None = None,
        budget: float | None = None,
        rankers: Rankers | None = None,
    ) -> None:
        if model is not None and audio is None:
            raise InputError("a speech model is of no use without the audio")
        self._settings, self._gold, self._rankers = settings, gold, rankers
        files = _audio_files(Path(audio), answers) if audio is not None else {}
        if budget is None:
            self._aligned = align_clips(answers, settings.language)
        else:
            self._aligned = buy(answers, budget, settings.language, self._appraise)
        self._evidence = _listen(self._aligned, files, model, settings.language) if files else {}

    def consensuses(self) -> dict[str, Consensus]:
        return fuse_clips(self._aligned, self._settings, self._history(), self._evidence)

    def verdicts(self) -> Iterable[Verdict]:
        history = History() if self._settings.method == "rover" else self._history()
        return verdicts(self._aligned, self._settings, history, self._evidence, self._rankers)

    def summaries(self) -> list[Summary]:
        return sorted(summary for one in self.verdicts() for summary in one.summaries())

    def _history(self) -> History:
        return learn_history(self._aligned, evidence=self._evidence, gold=self._gold)

    def _appraise(self, bought: AlignedClips, changed: AlignedClips) -> dict[str, Prospect]:
        """By the text alone: hearing a clip again after each purchase would cost the most time."""
        history = learn_history(bought, gold=self._gold)
        found = verdicts(changed, self._settings, history, {}, self._rankers)
        return {clip: prospect for one in found for clip, prospect in one.prospects()}


def _as_answer(row: object, number: int) -> Answer:
    match row:
        case Answer(str(), str(), str()):
            return row
        case (str() as clip, str() as worker, str() as text):
            return Answer(clip, worker, text)
    raise InputError(f"answer {number} is not three strings (clip, worker, text): {row!r:.80}")


def _audio_files(folder: Path, answers: list[Answer]) -> dict[str, Path]:
    files = audio_by_clip(folder, sorted({answer.clip for answer in answers}))
    if answers and not files:
        raise InputError(f"{folder}: no file is named after a clip, such as {answers[0].clip!r}")
    return files


def _listen(
    aligned: AlignedClips, files: Mapping[str, Path], model: AnyPath | None, language: str
) -> dict[str, Evidence]:
    """Evidence for the clips that have audio and are in the model's language."""
    # Imported here: it loads the audio decoders, which a table alone does not need.
    from crowdscribe.fusion.sound.measuring import measure_clips

    code = (language_code(language) or language) if model else "en"
    heard = {
        clip.name: files[clip.name]
        for clip in aligned.clips
        if clip.language == code and clip.name in files
    }
    return measure_clips(aligned, heard, load_model(Path(model) if model else None, code))
