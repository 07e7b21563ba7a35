"""Imports and exports."""

from datetime import datetime
from typing import Any, Literal

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from crowdscribe.apps.accounts.access import ProjectRequest
from crowdscribe.apps.api.access import READERS, REQUESTERS
from crowdscribe.apps.api.form_bodies import Body, checked
from crowdscribe.apps.api.shapes import JobOut, Page, Paging, a_file, page
from crowdscribe.apps.exchange import transfers
from crowdscribe.apps.exchange.exports.request import CONTENTS, ExportRequest
from crowdscribe.apps.exchange.forms import ImportForm
from crowdscribe.errors import InputError
from crowdscribe.formats.writers.catalogue import FORMATS

router = Router(tags=["Imports and exports"])

Format: Any = Literal[tuple(FORMATS)]
Content: Any = Literal[tuple(CONTENTS)]


class DraftsSummary(Schema):
    recordings: list[str]
    words: int
    speakers: int
    clips_added: int = Field(0, description="For speech that lay in no clip.")
    clips_split: int = Field(0, description="Where the speaker changes.")
    clips_of_several_speakers: int = Field(description="Each is named after its main one.")
    clips_without_words: int = Field(0, description="They keep what draft they had.")
    clips_in_use: int = Field(0, description="They keep the draft that transcribers were shown.")
    words_past_the_end: int = Field(0, description="Of the recording. They are left out.")


class ImportSummary(Schema):
    origin: str | None = Field(description="The table's marketplace, or the draft's format.")
    columns: dict[str, str] = Field(description="The heading from which each column was read.")
    answers: int
    rejected: int
    passed_over: int = Field(description="Unfinished assignments, and repeated turns at a clip.")
    new_rows: int = Field(description="The answers, rejected ones too, that the project lacked.")
    decisions_applied: int = Field(0, description="Stored answers that take the table's status.")
    decisions_not_applied: int = Field(
        0, description="Those that keep theirs: approved ones, and those decided or typed here."
    )
    first_not_applied: list[int] = Field([], description="The ids of the first 50 of them.")
    workers: int
    clips: int
    new_clips: int
    clips_without_audio: int
    clips_in_recordings: int = Field(0, description="By their `recording`, `start` and `end`.")
    clips_overlapped: int = Field(0, description="Stored ones that share speech with those.")
    recordings_lacking: int = Field(
        0, description="Those that the table names, and the project lacks."
    )
    gold: int
    drafts: DraftsSummary | None = Field(None, description="If the file is a timed transcript.")
    sample: list[dict[str, Any]] = Field(description="The first answers, until it is imported.")


class ImportOut(Schema):
    id: int
    table_name: str
    state: Literal["reading", "ready", "importing", "done", "failed"]
    headings: list[str]
    summary: ImportSummary | None
    job: JobOut | None
    created_at: datetime


class ImportOptions(Schema):
    preview: bool = Field(False, description="Stop at the summary, until it is confirmed.")
    column: list[str] = Field([], description="NAME=HEADING, for each that is not recognised.")
    recording: str = Field("", description="The name of a draft's, if it is not the file's.")


class ColumnsIn(Body):
    columns: dict[str, str] = Field(description="The heading of each. Empty leaves a column out.")


class ExportTerms(Body):
    format: Format
    content: Content = "consensus"
    recording: str = Field("", description="Only the clips of the recording with this name.")
    min_confidence: float = Field(0, ge=0, le=1, description="For the consensus.")
    pseudonymise: bool = Field(False, description="For raw answers: codes in place of names.")
    with_unchecked: bool = Field(False, description="For training sets: unchecked drafts too.")


class ExportOut(Schema):
    id: int
    terms: dict[str, Any]
    state: Literal["working", "done", "failed"]
    file_name: str
    size: int | None = Field(description="In bytes.")
    note: str
    job: JobOut | None
    created_at: datetime


@router.post("/imports", auth=REQUESTERS, response={202: ImportOut})
def start_import(
    request: ProjectRequest,
    options: Form[ImportOptions],
    table: File[UploadedFile],
    audio: File[UploadedFile | None] = None,
    gold: File[UploadedFile | None] = None,
) -> Any:
    """Upload a table of answers, perhaps with a ZIP of audio and a table of gold.

    Or, as `table`, a recording's draft: SRT, WebVTT, CTM, or Whisper's or WhisperX's JSON.
    """
    if not all("=" in pair and "\0" not in pair for pair in options.column):
        raise InputError("column takes NAME=HEADING")
    columns = dict(pair.split("=", 1) for pair in options.column)
    form = ImportForm(request.project, {"recording": options.recording}, request.FILES)
    given = checked(form).cleaned_data
    upload = transfers.start_import(
        request.project,
        request.user,
        given,
        columns,
        recording=given["recording"],
        confirmed=not options.preview,
    )
    return Status(202, upload)


@router.get("/imports", auth=REQUESTERS, response=Page[ImportOut])
def list_imports(request: ProjectRequest, paging: Query[Paging]) -> Any:
    return page(request, paging, request.project.imports.order_by("pk"))


@router.get("/imports/{int:import_id}", auth=REQUESTERS, response=ImportOut)
def get_import(request: ProjectRequest, import_id: int) -> Any:
    return get_object_or_404(request.project.imports, pk=import_id)


@router.patch("/imports/{int:import_id}", auth=REQUESTERS, response={202: ImportOut})
def choose_columns(request: ProjectRequest, import_id: int, body: ColumnsIn) -> Any:
    """Read the table again for a new preview."""
    upload = get_object_or_404(request.project.imports, pk=import_id)
    transfers.choose_columns(upload, body.columns)
    return Status(202, upload)


@router.post("/imports/{int:import_id}/confirm", auth=REQUESTERS, response={202: ImportOut})
def confirm_import(request: ProjectRequest, import_id: int) -> Any:
    upload = get_object_or_404(request.project.imports, pk=import_id)
    transfers.confirm_import(upload, request.user)
    return Status(202, upload)


@router.delete("/imports/{int:import_id}", auth=REQUESTERS, response={204: None})
def discard_import(request: ProjectRequest, import_id: int) -> None:
    """Answers that it has already stored stay."""
    transfers.remove_import(get_object_or_404(request.project.imports, pk=import_id))


@router.get("/download", auth=READERS, openapi_extra=a_file("The table or the text."))
def download_table(request: ProjectRequest, terms: Query[ExportTerms]) -> HttpResponseBase:
    """Stream `tsv`, `csv`, `jsonl`, `txt` or `paragraphs` at once. The others need an export."""
    wanted = ExportRequest(**terms.model_dump())
    return transfers.streamed_export(request.project, request.user, wanted)


@router.post("/exports", auth=READERS, response={202: ExportOut})
def start_export(request: ProjectRequest, body: ExportTerms) -> Any:
    """Have a job make a file in any format."""
    wanted = ExportRequest(**body.model_dump())
    return Status(202, transfers.start_export(request.project, request.user, wanted))


@router.get("/exports", auth=READERS, response=Page[ExportOut])
def list_exports(request: ProjectRequest, paging: Query[Paging]) -> Any:
    return page(request, paging, request.project.exports.order_by("pk"))


@router.get("/exports/{int:export_id}", auth=READERS, response=ExportOut)
def get_export(request: ProjectRequest, export_id: int) -> Any:
    return get_object_or_404(request.project.exports, pk=export_id)


@router.get("/exports/{int:export_id}/file", auth=READERS, openapi_extra=a_file("A file or a ZIP."))
def download_export(request: ProjectRequest, export_id: int) -> HttpResponseBase:
    export = get_object_or_404(request.project.exports, pk=export_id)
    return transfers.exported_file(export, request.user)


@router.delete("/exports/{int:export_id}", auth=READERS, response={204: None})
def remove_export(request: ProjectRequest, export_id: int) -> None:
    transfers.remove_export(get_object_or_404(request.project.exports, pk=export_id))
