"""Recordings, clips and their transcripts."""

from datetime import datetime
from typing import Any, Literal

from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from crowdscribe.apps.accounts.access import ProjectRequest
from crowdscribe.apps.api.access import READERS, REQUESTERS
from crowdscribe.apps.api.form_bodies import Body, body_for, validated
from crowdscribe.apps.api.shapes import Id, JobOut, Page, Paging, a_file, page
from crowdscribe.apps.consensus.display import find_clips
from crowdscribe.apps.consensus.forms import GoldForm
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.corpus import recordings
from crowdscribe.apps.corpus.audio_response import audio_response
from crowdscribe.apps.corpus.drafts.tasks import start_drafting
from crowdscribe.apps.corpus.forms import RecordingNameForm
from crowdscribe.apps.corpus.gold import add_gold, set_gold
from crowdscribe.apps.corpus.models import Clip, Cutting, Recording
from crowdscribe.apps.corpus.uploads import as_local_file
from crowdscribe.apps.erasure import imported_clips
from crowdscribe.apps.erasure import recordings as erasure
from crowdscribe.apps.review import corrections
from crowdscribe.errors import InputError
from crowdscribe.formats.transcript_table import read_transcripts
from crowdscribe.fusion.consensus import Word

router = Router(tags=["Recordings and clips"])

GoldIn: Any = body_for("GoldIn", GoldForm, required=["gold"])
RecordingName: Any = body_for("RecordingName", RecordingNameForm, required=["name"])


class RecordingOut(Schema):
    id: int
    name: str
    file_name: str
    cutting: Cutting
    speaker_count: int | None = Field(description="As it was given.")
    seconds: float | None = Field(description="Null until it has been cut.")
    clip_count: int
    job: JobOut | None = Field(description="Its cutting.")
    machine_job: JobOut | None = Field(description="Its drafting.")
    created_at: datetime


class ConsensusOut(Schema):
    text: str = Field(description="The spoken form.")
    readable: str = Field(description="With case and punctuation.")
    confidence: float = Field(description="The expected share of its words that are right.")
    used: int = Field(description="Answers.")
    corrected: bool
    unchecked: bool = Field(description="It is the machine's draft, and no person has checked it.")
    doubtful: bool = Field(description="The draft and people disagree on a negation or a number.")


class ClipOut(Schema):
    id: int
    name: str
    recording_id: int | None
    start: float
    end: float
    speaker: str | None = Field(None, alias="speaker.name")
    language: str
    has_audio: bool
    replaced: bool = Field(description="It was split, joined or retimed, and is in no list.")
    gold: str | None
    machine_text: str | None = Field(None, alias="draft.text", description="Its draft.")
    consensus: ConsensusOut | None = None

    @staticmethod
    def resolve_has_audio(clip: Clip) -> bool:
        return bool(clip.audio)


class WordOut(Schema):
    text: str
    confidence: float


class WholeConsensus(ConsensusOut):
    words: list[WordOut]
    detail: dict[str, Any] = Field(description="The aligned answers, rival words and all scores.")

    @staticmethod
    def resolve_words(consensus: Consensus) -> list[Word]:
        return consensus.words()


class ClipFilter(Paging):
    recording_id: Id | None = None
    q: str = Field("", description="Words in the name or the consensus.")
    order: Literal["", "doubtful"] = Field("", description="`doubtful`: least confident first.")
    only: Literal["", "unchecked", "doubtful"] = Field("", description="By their consensus.")


class GoldAdded(Schema):
    clips: int = Field(description="In the table.")
    unknown: list[str] = Field(description="Of those, the ones that the project lacks.")


class ClipsDeleted(Schema):
    clips: int


class CorrectionIn(Body):
    text: str


def _recordings(request: ProjectRequest) -> QuerySet[Recording]:
    rows = request.project.recordings.select_related("job", "machine_job")
    return rows.annotate(clip_count=Count("clips", filter=Q(clips__replaced=False))).order_by("pk")


def _clip(request: ProjectRequest, clip_id: int) -> Clip:
    return get_object_or_404(request.project.clips, pk=clip_id)


@router.post("/recordings", auth=REQUESTERS, response={202: RecordingOut})
def upload_recording(
    request: ProjectRequest,
    file: File[UploadedFile],
    cutting: Form[Cutting] = Cutting.SPEAKERS,
    speakers: Form[int | None] = None,
) -> Any:
    """Upload audio or video, to be cut into clips. `speakers` is how many speak, if you know."""
    recording = recordings.add_recording(request.project, file, cutting, speakers)
    return Status(202, _recordings(request).get(pk=recording.pk))


@router.get("/recordings", auth=READERS, response=Page[RecordingOut])
def list_recordings(request: ProjectRequest, paging: Query[Paging]) -> Any:
    return page(request, paging, _recordings(request))


@router.get("/recordings/{int:recording_id}", auth=READERS, response=RecordingOut)
def get_recording(request: ProjectRequest, recording_id: int) -> Any:
    return get_object_or_404(_recordings(request), pk=recording_id)


@router.patch("/recordings/{int:recording_id}", auth=REQUESTERS, response=RecordingOut)
def rename_recording(request: ProjectRequest, recording_id: int, body: RecordingName) -> Any:
    recording = get_object_or_404(_recordings(request), pk=recording_id)
    name = validated(RecordingNameForm, body).cleaned_data["name"]
    recordings.rename_recording(recording, name, request.user)
    return recording


@router.delete("/recordings/{int:recording_id}", auth=REQUESTERS, response={204: None})
def delete_recording(request: ProjectRequest, recording_id: int, experiments: bool = False) -> None:
    """With its clips, answers and files. `experiments` deletes the project's experiments too."""
    recording = get_object_or_404(request.project.recordings, pk=recording_id)
    erasure.delete_recording(recording, request.user, experiments=experiments)


@router.post("/recordings/{int:recording_id}/transcribe", auth=READERS, response={202: JobOut})
def transcribe_recording(request: ProjectRequest, recording_id: int) -> Any:
    """Draft it, or draft it again. A brought draft stays, and so does one that people have seen."""
    recording = get_object_or_404(request.project.recordings, pk=recording_id)
    return Status(202, start_drafting(request.project, recording, asked=True))


@router.get("/clips", auth=READERS, response=Page[ClipOut])
def list_clips(request: ProjectRequest, query: Query[ClipFilter]) -> Any:
    clips = find_clips(request.project, query.q, query.order, query.only)
    clips = clips.defer("consensus__detail", "draft__detail", "draft__likelihoods")
    if query.recording_id:
        clips = clips.filter(recording=query.recording_id)
    return page(request, query, clips)


@router.get("/clips/{int:clip_id}", auth=READERS, response=ClipOut)
def get_clip(request: ProjectRequest, clip_id: int) -> Any:
    return _clip(request, clip_id)


@router.delete("/clips/{int:clip_id}", auth=REQUESTERS, response={204: None})
def delete_clip(request: ProjectRequest, clip_id: int, experiments: bool = False) -> None:
    """An imported one, with its answers and audio. `experiments` is as for a recording."""
    if (clip := _clip(request, clip_id)).recording_id:
        raise InputError(f"{clip} is part of {clip.recording}, and goes only with that recording.")
    clips = request.project.clips.filter(pk=clip.pk)
    imported_clips.delete(request.project, clips, request.user, experiments=experiments)


@router.delete("/imported-clips", auth=REQUESTERS, response=ClipsDeleted)
def delete_imported_clips(
    request: ProjectRequest, starting_with: str, experiments: bool = False
) -> Any:
    """Those whose names start so, with their answers and audio. An empty start means all."""
    clips = imported_clips.starting_with(request.project, starting_with)
    count = imported_clips.delete(request.project, clips, request.user, experiments=experiments)
    return {"clips": count}


@router.get("/clips/{int:clip_id}/audio", auth=READERS, openapi_extra=a_file("MP3.", "audio/mpeg"))
def get_clip_audio(request: ProjectRequest, clip_id: int) -> HttpResponse:
    """At even loudness, for listening. Training sets have the lossless sound."""
    return audio_response(request, _clip(request, clip_id))


@router.get("/clips/{int:clip_id}/consensus", auth=READERS, response=WholeConsensus)
def get_consensus(request: ProjectRequest, clip_id: int) -> Any:
    return get_object_or_404(Consensus, clip=_clip(request, clip_id))


@router.put("/clips/{int:clip_id}/correction", auth=REQUESTERS, response=ConsensusOut)
def correct_clip(request: ProjectRequest, clip_id: int, body: CorrectionIn) -> Any:
    """A correction outranks every later fusion."""
    return corrections.correct(_clip(request, clip_id), body.text, request.user)


@router.delete("/clips/{int:clip_id}/correction", auth=REQUESTERS, response={204: None})
def undo_correction(request: ProjectRequest, clip_id: int) -> None:
    corrections.undo_correction(_clip(request, clip_id), request.user)


@router.put("/clips/{int:clip_id}/gold", auth=REQUESTERS, response=ClipOut)
def set_clip_gold(request: ProjectRequest, clip_id: int, body: GoldIn) -> Any:
    clip = _clip(request, clip_id)
    set_gold(clip, validated(GoldForm, body).cleaned_data["gold"] or None)
    return clip


@router.post("/gold", auth=REQUESTERS, response=GoldAdded)
def upload_gold(request: ProjectRequest, table: File[UploadedFile]) -> Any:
    """A table with the columns `clip` and `text`, and perhaps `speaker`."""
    with as_local_file(table) as path:
        transcripts = read_transcripts(path, table.name, request.project.language)
    unknown = add_gold(request.project, transcripts, str(table.name))
    return {"clips": len(transcripts), "unknown": unknown}
