"""A project's transcripts or raw answers, as files."""

import io
import wave
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import groupby
from typing import IO

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils.text import Truncator

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.common.storage import read_file
from crowdscribe.apps.corpus.clip_audio import load_samples
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.exchange.exports import tables, word_times
from crowdscribe.apps.exchange.exports.final_texts import (
    BY_DRAFT,
    BY_GOLD,
    final_texts,
    having_text,
)
from crowdscribe.apps.exchange.exports.missing_clips import READING_ORDER, MissingClips
from crowdscribe.apps.exchange.exports.request import TABLES, TEXT, TIMED, TRAINING, ExportRequest
from crowdscribe.audio.samples import SAMPLE_RATE
from crowdscribe.errors import InputError
from crowdscribe.formats.writers import training_sets, transcript_files
from crowdscribe.formats.writers.passage import (
    ExportFile,
    Passage,
    UniqueNames,
    file_stem,
    text_file,
)
from crowdscribe.formats.writers.subtitle_breaks import cues_of
from crowdscribe.formats.writers.subtitles import to_srt, to_webvtt
from crowdscribe.formats.writers.training_sets import Example, Sound
from crowdscribe.text.plurals import quantity
from crowdscribe.text.tags import has_gap

_EXTENSIONS = {"textgrid": "TextGrid"}
_SOURCE = Coalesce("recording__name", "name")
_ONE_FILE_A_SOURCE = ("srt", "vtt", "textgrid")


class Exporter:
    """Refuses at once what cannot be exported, and makes the files only as they are read."""

    def __init__(self, project: Project, request: ExportRequest) -> None:
        self.project, self.request = project, request
        self._notes: list[str] = []
        self._lacking: list[str] = []
        self._evenly_timed = 0
        self._report: Callable[[float], None] = lambda share: None
        self._asked_for, self._recordings = project.clips.all(), project.recordings.all()
        if request.recording:
            self._recordings = self._recordings.filter(name=request.recording)
            if not self._recordings.exists():
                raise InputError(f"{project} has no recording called {request.recording!r}")
            self._asked_for = self._asked_for.filter(recording__name=request.recording)
        self.clips = self._chosen_clips()

    def _chosen_clips(self) -> QuerySet[Clip]:
        request = self.request
        clips = having_text(self._asked_for, request.content, request.min_confidence)
        sure = " that confident" if request.min_confidence else ""
        if request.group == TEXT and not clips.exists():
            raise InputError(f"nothing to export: no clip has a transcript{sure} yet")
        if request.streams:
            return clips.order_by(*READING_ORDER)
        if silent := clips.filter(audio="").count():
            self._notes.append(f"{quantity(silent, 'clip')} without audio left out.")
        clips = clips.exclude(audio="")
        if request.group == TRAINING:  # Nothing can be learned from an empty transcript.
            empty = (Q(consensus__text="") & ~BY_GOLD) | (Q(gold="") & BY_GOLD)
            clips = clips.exclude(Q(draft__text="") if request.content == "machine" else empty)
            clips = self._without_gaps(self._without_unchecked(clips))
        if not clips.exists():
            raise InputError(f"nothing to export: no clip has both audio and a transcript{sure}")
        return clips.order_by(_SOURCE, "start", "pk")

    def _without_unchecked(self, clips: QuerySet[Clip]) -> QuerySet[Clip]:
        """A model that is trained on them learns the machine's errors."""
        if self.request.content != "consensus" or self.request.with_unchecked:
            return clips
        if not (unchecked := clips.filter(BY_DRAFT).count()):
            return clips
        self._notes.append(f"{quantity(unchecked, 'unchecked draft')} left out.")
        if not (checked := clips.exclude(BY_DRAFT)).exists():
            raise InputError(
                "nothing to export: every transcript is an unchecked draft, "
                "which a training set takes only if you ask for them"
            )
        return checked

    def _without_gaps(self, clips: QuerySet[Clip]) -> QuerySet[Clip]:
        """A model that is trained on them learns to skip speech."""
        texts = final_texts(clips, self.request.content, "pk")
        if not (gaps := [pk for final, (pk,) in texts if has_gap(final.readable)]):
            return clips
        self._notes.append(
            f"{quantity(len(gaps), 'clip')} with a gap, such as [inaudible], left out."
        )
        if not (whole := clips.exclude(pk__in=gaps)).exists():
            raise InputError("nothing to export: every transcript has a gap, such as [inaudible]")
        return whole

    @property
    def is_one_file(self) -> bool:
        if self.request.format in _ONE_FILE_A_SOURCE:
            return len(self.clips.order_by().values_list(_SOURCE).distinct()[:2]) == 1
        return self.request.group != TRAINING

    @property
    def file_name(self) -> str:
        """Of the one file, or else of the ZIP."""
        request = self.request
        if self.is_one_file and request.format in _ONE_FILE_A_SOURCE:
            return self._named(file_stem(self.clips.values_list(_SOURCE, flat=True)[0]))
        stem = file_stem(f"{request.recording or self.project.slug}-{request.content}")
        return self._named(stem) if self.is_one_file else f"{stem}-{request.format}.zip"

    @property
    def note(self) -> str:
        """What a person should know about the files, once they have been made."""
        even = f"{quantity(self._evenly_timed, 'clip')} could not be aligned, so times are even."
        return " ".join([*self._lacking, *self._notes, *([even] if self._evenly_timed else [])])

    @cached_property
    def _holes(self) -> MissingClips:
        return MissingClips(self._asked_for, self.request)

    def _missing(self) -> Iterator[str]:
        if self.request.content != "answers":
            yield from self._holes.notes()
            if uncut := list(self._recordings.filter(clips=None).values_list("name", flat=True)):
                yield f"No clips have been cut from {Truncator(', '.join(uncut)).chars(200)}."
        if self.request.content == "consensus" and (drafts := self.clips.filter(BY_DRAFT).count()):
            yield f"It holds the machine's draft of {quantity(drafts, 'clip')}, unchecked."

    def record(self, by: User | None) -> None:
        audit.record(self.project, by, "exported", str(self.request))

    def files(self, report: Callable[[float], None], root: str = "") -> Iterator[ExportFile]:
        """`root` is the folder in which they will lie, for formats that need to know it."""
        self._report = report
        self._lacking = list(self._missing())  # Now, since more is transcribed while we write.
        match self.request.format:
            case "kaldi":
                return training_sets.kaldi_files(self._examples(_wav), root)
            case "nemo":
                return training_sets.nemo_files(self._examples(_wav))
            case "audiofolder":
                return training_sets.audiofolder_files(self._examples(_flac))
            case file_format if file_format in _ONE_FILE_A_SOURCE:
                return self._file_of_each_source()
        return iter([self.one_file()])

    def one_file(self) -> ExportFile:
        request = self.request
        if request.content == "answers":
            rows = tables.answer_rows(
                self.project, request.recording, pseudonymise=request.pseudonymise
            )
            lines = tables.table_lines(rows, request.format)
        elif request.group == TABLES:
            rows = tables.transcript_rows(self.clips, request.content)
            lines = tables.table_lines(rows, request.format)
        elif request.group == TIMED:
            lines = transcript_files.ctm_lines(self._timed_passages())
        else:
            passages = self._holes.marked_in(passage for passage, _ in self._passages())
            lines = transcript_files.plain_text_lines(passages)
        return text_file(self.file_name, lines)

    def write(
        self, target: IO[bytes], report: Callable[[float], None], *, zipped: bool = False
    ) -> None:
        """The one file, or else a ZIP of them all."""
        if self.is_one_file and not zipped:
            for file in self.files(report):
                target.writelines(file.chunks)
            return
        with zipfile.ZipFile(target, "w") as archive:
            for file in self.files(report):
                member = zipfile.ZipInfo(file.name)  # undated, so equal exports are equal files
                member.external_attr = 0o644 << 16
                if not file.name.endswith((".wav", ".flac")):
                    member.compress_type = zipfile.ZIP_DEFLATED
                archive.writestr(member, b"".join(file.chunks))

    def _named(self, stem: str) -> str:
        return f"{stem}.{_EXTENSIONS.get(self.request.format, self.request.format)}"

    def _passages(self) -> Iterator[tuple[Passage, str]]:
        """Each with the name of its sound."""
        fields = ["audio", "name", *tables.PLACE_COLUMNS.values()]
        for final, (sound, *place) in final_texts(self.clips, self.request.content, *fields):
            yield Passage(*[*place, final.text, final.readable, final.confidence]), sound

    def _examples(self, load: Callable[[Passage, str], Sound]) -> Iterator[Example]:
        # A list, since progress is written while it is read, which an open query would hold up.
        passages = [pair for pair in self._passages() if pair[0].text]
        for done, (passage, sound) in enumerate(passages):
            self._report(done / len(passages))
            yield passage, partial(load, passage, sound)

    def _timed_passages(self) -> Iterator[Passage]:
        total, done = self.clips.count(), 0
        for group in word_times.spoken_in_groups(self.project, self.clips, self.request.content):
            for spoken, spans in zip(
                group, word_times.aligned_spans(self.project, group), strict=True
            ):
                self._report(min(done / total, 1))
                done += 1
                self._evenly_timed += bool(spoken.words and not spans)
                yield spoken.timed(spans)

    def _file_of_each_source(self) -> Iterator[ExportFile]:
        names = UniqueNames()
        lengths = dict(self.project.recordings.values_list("name", "seconds"))
        for source, group in groupby(self._timed_passages(), lambda passage: passage.source):
            own = list(group)
            if not any(passage.readable.strip() for passage in own):
                self._notes.append(f"No word is spoken in what is transcribed of {source}.")
            lines: Iterable[str]
            if self.request.format == "textgrid":
                lines = transcript_files.textgrid_lines(own, lengths.get(source) or 0)
            else:
                cues = (cue for passage in own for cue in cues_of(passage))
                notes = self._holes.unchecked_in(own)
                lines = [to_srt(cues) if self.request.format == "srt" else to_webvtt(cues, notes)]
            yield text_file(self._named(names.take(file_stem(source))), lines)


def _flac(passage: Passage, sound: str) -> Sound:
    return Sound(read_file(sound), round(passage.end - passage.start, 3))


def _wav(_: Passage, sound: str) -> Sound:
    samples, content = load_samples(sound), io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, samples.itemsize, SAMPLE_RATE, len(samples), "NONE", ""))
        file.writeframes(samples.tobytes())
    return Sound(content.getvalue(), len(samples) / SAMPLE_RATE)
