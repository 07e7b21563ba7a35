"""A project's clips as a training set: each with its sound, its split and its language."""

import io
import wave
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.storage import read_file
from crowdscribe.apps.corpus.clip_audio import load_samples
from crowdscribe.apps.hits.models import COUNTED, Assignment
from crowdscribe.audio.samples import SAMPLE_RATE
from crowdscribe.formats.writers.passage import ExportFile, Passage
from crowdscribe.formats.writers.training import layouts, splits
from crowdscribe.formats.writers.training.layouts import Example, Sound
from crowdscribe.text.normalise import spoken_form
from crowdscribe.text.reading.code_switching import clear_leader


def training_files(
    project: Project,
    file_format: str,
    clips: Sequence[tuple[Passage, str]],
    root: str,
    report: Callable[[float], None],
    remark: Callable[[str], None],
) -> Iterator[ExportFile]:
    """`clips` has each passage with the name of its sound."""
    passages = [passage for passage, _ in clips]
    split_of = splits.split_clips(passages)
    for sentence in splits.remarks(passages, split_of):
        remark(sentence)
    in_own_language = _language_finder(project)

    def examples(load: Callable[[Passage, str], Sound]) -> Iterator[Example]:
        for done, (passage, sound) in enumerate(clips):
            report(done / len(clips))
            loader = partial(load, passage, sound)
            yield Example(in_own_language(passage), split_of[passage.clip], loader)

    if file_format == "kaldi":
        return layouts.kaldi_files(examples(_wav), root)
    if file_format == "nemo":
        return layouts.nemo_files(examples(_wav))
    return layouts.audiofolder_files(examples(_flac), by_split=file_format != "audiofolder")


def _language_finder(project: Project) -> Callable[[Passage], Passage]:
    """A clip whose language nobody marked has the project's first, though it may be in another."""
    if len(project.languages) == 1:
        return lambda passage: passage
    answers = Assignment.objects.filter(clip__project=project, status__in=COUNTED, language__gt="")
    marked = set(answers.values_list("clip__name", flat=True))

    def in_own_language(passage: Passage) -> Passage:
        if passage.clip in marked or passage.language != project.language:
            return passage
        found = clear_leader(passage.readable, project.languages)
        if found in ("", passage.language):
            return passage
        return replace(passage, language=found, text=spoken_form(passage.readable, found))

    return in_own_language


def _flac(passage: Passage, sound: str) -> Sound:
    return Sound(read_file(sound), round(passage.end - passage.start, 3))


def _wav(_: Passage, sound: str) -> Sound:
    samples, content = load_samples(sound), io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, samples.itemsize, SAMPLE_RATE, len(samples), "NONE", ""))
        file.writeframes(samples.tobytes())
    return Sound(content.getvalue(), len(samples) / SAMPLE_RATE)
