"""The three stages in a row: evidence from the audio, the history, then the consensus."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.formats.answers import read_answers
from crowdscribe.formats.audio_folder import audio_by_clip
from crowdscribe.fusion.aligned import AlignedClips, align_clips
from crowdscribe.fusion.consensus import Consensus
from crowdscribe.fusion.evidence import Evidence
from crowdscribe.fusion.history import learn_history
from crowdscribe.fusion.methods import fuse_clips
from crowdscribe.fusion.settings import ALPHA, BETA, EMPTY_CONFIDENCE, Settings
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
    alpha: float = ALPHA,
    beta: float = BETA,
    empty_confidence: float = EMPTY_CONFIDENCE,
) -> dict[str, Consensus]:
    """Each clip's consensus, from a table's path or from (clip, worker, text) rows.

    `audio` is a folder with a file for each clip, and `model` a speech model's folder. `gold`
    has trusted texts for some clips, from which the workers' skill is learned.
    """
    settings = Settings(method, language, alpha, beta, empty_confidence)
    if model is not None and audio is None:
        raise InputError("a speech model is of no use without the audio")
    if isinstance(answers, str | PathLike):
        rows = read_answers(Path(answers))
    else:
        rows = [row if isinstance(row, Answer) else Answer(*row) for row in answers]
    aligned = align_clips(rows, language)
    evidence = _listen(aligned, Path(audio), model, language) if audio is not None else {}
    history = learn_history(aligned, evidence=evidence, gold=gold)
    return fuse_clips(aligned, settings, history, evidence)


def _listen(
    aligned: AlignedClips, folder: Path, model: AnyPath | None, language: str
) -> dict[str, Evidence]:
    """Evidence for the clips that have audio and are in the model's language."""
    # Imported here: the aligner's compiler takes as long to load as a table takes to fuse.
    from crowdscribe.fusion.listening import measure_clips
    from crowdscribe.speech.model import load_model

    audio = audio_by_clip(folder, [clip.name for clip in aligned.clips])
    code = (language_code(language) or language) if model else "en"
    heard = {
        clip.name: audio[clip.name]
        for clip in aligned.clips
        if clip.language == code and clip.name in audio
    }
    return measure_clips(aligned, heard, load_model(Path(model) if model else None, code))
