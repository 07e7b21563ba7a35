"""A project's transcripts or raw answers, as files."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass, fields
from io import BytesIO
from itertools import groupby
from typing import Literal

from django.db.models import QuerySet

from crowdscribe.accounts.models import Project
from crowdscribe.corpus.models import Clip
from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.formats.subtitles import Cue, to_srt, to_webvtt
from crowdscribe.formats.tsv import spreadsheet_lines
from crowdscribe.hits.answers import as_answers, counted

DIALECTS: dict[str, Literal["excel-tab", "excel"]] = {"tsv": "excel-tab", "csv": "excel"}
SUBTITLES = {"srt": to_srt, "vtt": to_webvtt}

# What to export, and the columns that it takes from a clip.
TRANSCRIPT_COLUMNS = {
    "consensus": {
        name: f"consensus__{name}" for name in ("text", "readable", "confidence", "used")
    },
    "machine": {"text": "machine_text"},
}
PLACE_COLUMNS = {
    "recording": "recording__name",
    "start": "start",
    "end": "end",
    "speaker": "speaker__name",
    "language": "language",
}


@dataclass(frozen=True)
class ExportFile:
    name: str
    chunks: Iterable[str]


def export(
    project: Project, file_format: str, content: str = "consensus", recording: str | None = None
) -> list[ExportFile]:
    """One table, or one file of subtitles for each recording."""
    if file_format not in DIALECTS | SUBTITLES or content not in [*TRANSCRIPT_COLUMNS, "answers"]:
        raise InputError(f"there is no export of {content!r} as {file_format!r}")
    clips = project.clips.all()
    if recording:
        if not project.recordings.filter(name=recording).exists():
            raise InputError(f"{project} has no recording called {recording!r}")
        clips = clips.filter(recording__name=recording)
    if content == "answers":
        if file_format in SUBTITLES:
            raise InputError("raw answers come as a table: choose tsv or csv")
        header = [field.name for field in fields(Answer)]
        rows = map(_answer_row, as_answers(counted(project).filter(clip__in=clips)))
    else:
        columns = {"clip": "name"} | TRANSCRIPT_COLUMNS[content] | PLACE_COLUMNS
        clips = clips.filter(**{f"{columns['text']}__isnull": False})
        if file_format in SUBTITLES:
            return _subtitles(clips, columns.get("readable", columns["text"]), file_format)
        header = list(columns)
        rows = map(_rounded, clips.order_by("name").values_list(*columns.values()).iterator())
    name = _safe_name(f"{recording or project.slug}-{content}.{file_format}")
    return [ExportFile(name, spreadsheet_lines(header, rows, DIALECTS[file_format]))]


def _rounded(row: Iterable[object]) -> list[object]:
    return [round(cell, 3) if isinstance(cell, float) else cell for cell in row]


def _answer_row(answer: Answer) -> list[object]:
    spelled = (
        ("yes" if cell else "no") if isinstance(cell, bool) else cell for cell in astuple(answer)
    )
    return _rounded(spelled)


def _subtitles(clips: QuerySet[Clip], text: str, file_format: str) -> list[ExportFile]:
    rows = clips.exclude(audio="").order_by("recording__name", "name")
    timed = rows.values_list("recording__name", "name", "start", "end", text, "speaker__name")
    files: dict[str, ExportFile] = {}
    # An imported clip has no recording: it is a file of its own.
    for source, own in groupby(timed, key=lambda row: row[0] or row[1]):
        stem = _safe_name(source)
        while stem.casefold() in files:
            stem += "_"
        content = SUBTITLES[file_format]([Cue(*row[2:]) for row in own])
        files[stem.casefold()] = ExportFile(f"{stem}.{file_format}", [content])
    if not files:
        raise InputError("there are no subtitles yet: they need clips with audio and a transcript")
    return list(files.values())


def _safe_name(name: str) -> str:
    """A file's name on any system, however the recording or clip was called."""
    return re.sub(r'^\.|[\x00-\x1f<>:"/\\|?*]', "_", name).encode()[-200:].decode(errors="ignore")


def zipped(files: Iterable[ExportFile]) -> Iterator[bytes]:
    archive = BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as members:
        for file in files:
            members.writestr(file.name, "".join(file.chunks))
    yield archive.getvalue()
