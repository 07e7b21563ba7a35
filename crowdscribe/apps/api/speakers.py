"""Naming and merging speakers, and giving them clips."""

from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from crowdscribe.apps.accounts.access import ProjectRequest
from crowdscribe.apps.api.access import READERS, REQUESTERS
from crowdscribe.apps.api.corpus import ClipOut
from crowdscribe.apps.api.form_bodies import Body
from crowdscribe.apps.api.shapes import Id, Page, Paging, page
from crowdscribe.apps.corpus import speakers
from crowdscribe.apps.corpus.models import Speaker

router = Router(tags=["Speakers"])


class SpeakerOut(Schema):
    id: int
    name: str
    sample_clip_ids: list[int] = Field(description="Their longest clips with audio.")

    @staticmethod
    def resolve_sample_clip_ids(speaker: Speaker) -> list[int]:
        return [clip.pk for clip in speakers.samples_of(speaker)]


class SpeakerHeard(SpeakerOut):
    clip_count: int
    seconds: float


class SpeakerFilter(Paging):
    recording_id: Id | None = None


class SpeakerName(Body):
    name: str


class MergeIn(Body):
    into: Id = Field(description="The speaker who takes the clips, and whose name stays.")


class ClipSpeakerIn(Body):
    name: str | None = Field(description="A new name makes a speaker, and null leaves it none.")


@router.get("/speakers", auth=READERS, response=Page[SpeakerHeard])
def list_speakers(request: ProjectRequest, query: Query[SpeakerFilter]) -> Any:
    """In order of appearance. With a recording, only its clips are counted."""
    project, pk = request.project, query.recording_id
    recording = get_object_or_404(project.recordings, pk=pk) if pk else None
    return page(request, query, speakers.speakers_heard(project, recording))


@router.patch("/speakers/{int:speaker_id}", auth=REQUESTERS, response=SpeakerOut)
def rename_speaker(request: ProjectRequest, speaker_id: int, body: SpeakerName) -> Any:
    """Another speaker's name is refused. If they are one person, merge them."""
    speaker = get_object_or_404(request.project.speakers, pk=speaker_id)
    speakers.rename_speaker(speaker, body.name, request.user)
    return speaker


@router.post("/speakers/{int:speaker_id}/merge", auth=REQUESTERS, response=SpeakerOut)
def merge_speakers(request: ProjectRequest, speaker_id: int, body: MergeIn) -> Any:
    speaker = get_object_or_404(request.project.speakers, pk=speaker_id)
    into = get_object_or_404(request.project.speakers, pk=body.into)
    speakers.merge_speakers(speaker, into, request.user)
    return into


@router.put("/clips/{int:clip_id}/speaker", auth=REQUESTERS, response=ClipOut)
def set_clip_speaker(request: ProjectRequest, clip_id: int, body: ClipSpeakerIn) -> Any:
    """A change settles the reports that the clip has the wrong speaker."""
    clip = get_object_or_404(request.project.clips, pk=clip_id)
    speakers.give_clips_to([clip], body.name)
    return clip
