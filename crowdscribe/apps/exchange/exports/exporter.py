"""A project's transcripts or raw answers, as files."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from pathlib import PurePath
from typing import IO

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils.text import Truncator

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.consensus.models import UNCHECKED
from crowdscribe.apps.corpus.clip_audio import TONED
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.exchange.exports import tables, word_times
from crowdscribe.apps.exchange.exports.final_texts import (
    BY_DRAFT,
    BY_GOLD,
    final_texts,
    having_text,
)
from crowdscribe.apps.exchange.exports.missing_clips import READING_ORDER, MissingClips
from crowdscribe.apps.exchange.exports.request import ExportRequest
from crowdscribe.apps.exchange.exports.training import training_files
from crowdscribe.errors import InputError
from crowdscribe.formats.writers.catalogue import FORMATS, TABLES, TEXT, TRAINING
from crowdscribe.formats.writers.files import Source, joint_file, source_files, write_files
from crowdscribe.formats.writers.marks import Entry
from crowdscribe.formats.writers.passage import ExportFile, Passage, file_stem, text_file
from crowdscribe.formats.writers.tables import table_lines
from crowdscribe.text.plurals import quantity
from crowdscribe.text.tags import has_gap

_SOURCE = Coalesce("recording__name", "name")


class Exporter:
    """Refuses at once what cannot be exported, and makes the files only as they are read."""

    def __init__(self, project: Project, request: ExportRequest) -> None:
        self.project, self.request = project, request
        self._format = FORMATS[request.format]
        self._notes: list[str] = []
        self._lacking: list[str] = []
        self._evenly_timed = 0
        self._report: Callable[[float], None] = lambda share: None
        self._asked_for = project.clips.filter(replaced=False)
        self._recordings = project.recordings.all()
        if request.recording:
            self._recordings = self._recordings.filter(name=request.recording)
            if not self._recordings.exists():
                raise InputError(f"{project} has no recording called {request.recording!r}")
            self._asked_for = self._asked_for.filter(recording__name=request.recording)
        self.clips = self._chosen_clips()
        answered = project.clips.filter(assignments__text__gt="")
        holding = answered if request.content == "answers" else self.clips
        if holding.filter(awaits_hiding=True).exists():
            raise InputError("some clips have yet to be searched for hidden names; see Privacy")

    def _chosen_clips(self) -> QuerySet[Clip]:
        request = self.request
        if request.format == "rttm":
            return self._with_speech()
        clips = having_text(self._asked_for, request.content, request.min_confidence)
        sure = " that confident" if request.min_confidence else ""
        if request.group == TEXT and not clips.exists():
            raise InputError(f"nothing to export: no clip has a transcript{sure} yet")
        if request.group in (TABLES, TEXT):
            return clips.order_by(*READING_ORDER)
        if silent := clips.filter(audio="").count():
            self._notes.append(f"{quantity(silent, 'clip')} without audio left out.")
        clips = clips.exclude(audio="")
        if request.group == TRAINING:  # Nothing can be learned from an empty transcript.
            empty = (Q(consensus__text="") & ~BY_GOLD) | (Q(gold="") & BY_GOLD)
            clips = clips.exclude(Q(draft__text="") if request.content == "machine" else empty)
            clips = self._without_gaps(self._without_hidden(self._without_unchecked(clips)))
        if not clips.exists():
            raise InputError(f"nothing to export: no clip has both audio and a transcript{sure}")
        return clips.order_by(_SOURCE, "start", "pk")

    def _with_speech(self) -> QuerySet[Clip]:
        """Who speaks when is known with no transcript, unless people found that nobody does."""
        silent = (Q(consensus__readable="") & ~UNCHECKED) | Q(gold="")
        clips = self._asked_for.filter(end__gt=F("start")).exclude(silent)
        if not clips.exists():
            raise InputError("nothing to export: no clip with speech has a time")
        if unnamed := clips.filter(speaker=None).count():
            self._notes.append(f"The speaker of {quantity(unnamed, 'clip')} is unknown.")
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

    def _without_hidden(self, clips: QuerySet[Clip]) -> QuerySet[Clip]:
        if hidden := clips.filter(TONED).count():
            self._notes.append(f"{quantity(hidden, 'clip')} with a hidden stretch left out.")
            if not clips.exclude(TONED).exists():
                raise InputError("nothing to export: every clip has a hidden stretch")
        return clips.exclude(TONED)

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
        if self._format.file_for_each_source:
            return len(self.clips.order_by().values_list(_SOURCE).distinct()[:2]) == 1
        return self.request.group != TRAINING

    @property
    def file_name(self) -> str:
        """Of the one file, or else of the ZIP."""
        request = self.request
        if self.is_one_file and self._format.file_for_each_source:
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
        has_text = self.request.format != "rttm"
        if self.request.content != "answers":
            yield from self._holes.notes() if has_text else ()
            if uncut := list(self._recordings.filter(clips=None).values_list("name", flat=True)):
                yield f"No clips have been cut from {Truncator(', '.join(uncut)).chars(200)}."
        is_fused = has_text and self.request.content == "consensus"
        if is_fused and (drafts := self.clips.filter(BY_DRAFT).count()):
            yield f"It holds the machine's draft of {quantity(drafts, 'clip')}, unchecked."

    def record(self, by: User | None) -> None:
        audit.record(self.project, by, "exported", str(self.request))

    def files(self, report: Callable[[float], None], root: str = "") -> Iterator[ExportFile]:
        """`root` is the folder in which they will lie, for formats that need to know it."""
        self._report = report
        self._lacking = list(self._missing())  # Now, since more is transcribed while we write.
        if self.request.group == TRAINING:
            # A list, since progress is written while it is read, which an open query would hold up.
            examples = [pair for pair in self._passages() if pair[0].text]
            return training_files(
                self.project, self.request.format, examples, root, report, self._notes.append
            )
        if self._format.file_for_each_source:
            return source_files(self.request.format, self._sources(), self._notes.append)
        return iter([self.one_file()])

    def one_file(self) -> ExportFile:
        request = self.request
        if request.group != TABLES:
            return joint_file(self.file_name, request.format, self._entries())
        if request.content == "answers":
            rows = tables.answer_rows(
                self.project, request.recording, pseudonymise=request.pseudonymise
            )
        else:
            rows = tables.transcript_rows(self.clips, request.content)
        return text_file(self.file_name, table_lines(rows, request.format))

    def write(self, target: IO[bytes], report: Callable[[float], None]) -> None:
        """The one file, or else a ZIP of them all."""
        write_files(self.files(report), target, zipped=not self.is_one_file)

    def _named(self, stem: str) -> str:
        return f"{stem}.{self._format.extension}"

    def _entries(self) -> Iterable[Entry]:
        """Of a file that holds every source."""
        if self.request.format == "rttm":
            places = self.clips.values_list("name", *tables.PLACE_COLUMNS.values())
            return (Passage(*[*place, "", ""]) for place in places.iterator())
        if self._format.times_words:
            return self._timed_passages()
        passages = (passage for passage, _ in self._passages())
        if (self.request.format, self.request.content) == ("txt", "machine"):
            # Programs read it as nothing but a line for each clip.
            passages = (replace(passage, unchecked=False) for passage in passages)
        if self.request.group == TEXT:
            return self._holes.marked_in(passages)
        sources = groupby(passages, lambda passage: passage.source)
        return (entry for _, own in sources for entry in self._holes.among(list(own)))

    def _passages(self) -> Iterator[tuple[Passage, str]]:
        """Each with the name of its sound."""
        fields = ["audio", "name", *tables.PLACE_COLUMNS.values()]
        for final, (sound, *place) in final_texts(self.clips, self.request.content, *fields):
            said = [final.text, final.readable, final.confidence, (), final.unchecked]
            yield Passage(*place, *said), sound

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

    def _sources(self) -> Iterator[Source]:
        recordings = {recording.name: recording for recording in self._recordings}
        for name, own in groupby(self._timed_passages(), lambda passage: passage.source):
            source = Source(name, 0, self._holes.among(list(own)))
            if recording := recordings.get(name):
                # Not the name that it was uploaded under, which renaming may have been to hide.
                media = file_stem(name) + PurePath(recording.file_name).suffix
                source = source._replace(seconds=recording.seconds or 0, media=media)
            yield source
