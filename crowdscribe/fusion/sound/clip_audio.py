"""What a folder of audio adds to a table of answers: drafts, and evidence of the sound."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from tqdm import tqdm

from crowdscribe.audio.files import probe, read_samples
from crowdscribe.engines.drafting import draft_of
from crowdscribe.engines.interface import DraftingModel
from crowdscribe.engines.neural.languages import LanguageError
from crowdscribe.engines.neural.model import NeuralModel
from crowdscribe.engines.registry import SPHINX, drafting_model
from crowdscribe.engines.steering import with_glossary
from crowdscribe.engines.streams import recognise_recording
from crowdscribe.engines.threads import map_in_threads, threads_for
from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.formats.audio_folder import audio_by_clip, other_files
from crowdscribe.fusion.align.clips import AlignedClips
from crowdscribe.fusion.drafts.drafted import Drafted
from crowdscribe.fusion.drafts.likelihoods import measure_likelihoods
from crowdscribe.fusion.sound.evidence import Evidence
from crowdscribe.fusion.sound.measuring import measure_clips
from crowdscribe.text.languages import MIXED, checked_language
from crowdscribe.text.reading.code_switching import clip_language


class ClipAudio:
    def __init__(
        self, folder: Path, answers: Sequence[Answer], model: str | Path | None, language: str
    ) -> None:
        self._folder, self._name, self._language = folder, model, checked_language(language)
        self._answers: defaultdict[str, list[Answer]] = defaultdict(list)
        for answer in answers:
            self._answers[answer.clip].append(answer)
        self._files = audio_by_clip(folder, sorted(self._answers))
        if answers and not self._files:
            raise InputError(
                f"{folder}: no file is named after a clip, such as {answers[0].clip!r}"
            )
        self._model = cache(drafting_model)

    def drafts(self, glossary: Sequence[str] = (), unanswered: bool = True) -> dict[str, Drafted]:
        """Of the clips that have audio."""
        by_language: defaultdict[str, dict[str, Path]] = defaultdict(dict)
        for clip, path in ((self._unanswered() if unanswered else {}) | self._files).items():
            own = self._answers.get(clip, [])
            texts, marks = [one.text for one in own], [one.language for one in own]
            by_language[clip_language(texts, marks, self._language)][clip] = path
        drafts: dict[str, Drafted] = {}
        for language, files in by_language.items():
            if model := self._model_for(language):
                drafts.update(self._drafted(files, model, glossary))
        return drafts

    def evidence(self, aligned: AlignedClips) -> dict[str, Evidence]:
        """By Sphinx, which the rankers know, for the clips that a neural model has not scored."""
        model = self._model(self._name, self._language) if self._name else None
        if model is None or isinstance(model, NeuralModel):
            model = self._model(SPHINX, "en")
        heard = {
            clip.name: self._files[clip.name]
            for clip in aligned.clips
            if clip.language == model.language and clip.name in self._files
            if not (clip.drafted and clip.drafted.likelihoods)
        }
        return measure_clips(aligned, heard, model)

    def _model_for(self, language: str) -> DraftingModel | None:
        """A model that was named is for the table's language."""
        if language != self._language and (self._name or language == MIXED):
            return None
        try:
            model = self._model(self._name, language)
        except LanguageError:
            if self._name:
                raise
            return None  # No model has the language, so its clips are left to people.
        return model if model.can_recognise else None

    def _unanswered(self) -> dict[str, Path]:
        found = {}
        for clip, path in other_files(self._folder, self._files.values()).items():
            with suppress(InputError):  # Not audio, and nobody has said that it is.
                if clip not in self._answers and probe(path):
                    found[clip] = path
        return found

    def _drafted(
        self, files: Mapping[str, Path], model: DraftingModel, glossary: Sequence[str]
    ) -> Iterator[tuple[str, Drafted]]:
        recogniser, language = with_glossary(model, model.recogniser(), glossary), model.language

        def drafted(clip: str) -> tuple[str, Drafted]:
            sound = read_samples(files[clip], allow_silence=True)
            draft = draft_of(recognise_recording(recogniser, [sound]))
            likelihoods = {}
            if clip in self._answers and isinstance(model, NeuralModel):
                texts = (answer.text for answer in self._answers[clip])
                likelihoods = measure_likelihoods(draft, texts, model.aligner(sound), language)
            return clip, Drafted(draft, language, likelihoods)

        done = map_in_threads(drafted, files, threads_for(model))
        # The bar shows only on a terminal.
        yield from tqdm(done, "Drafting", len(files), leave=False, unit="clip", disable=None)
