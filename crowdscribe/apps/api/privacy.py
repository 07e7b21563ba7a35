"""Hiding names, and the only operations that give what was hidden."""

from functools import partial
from typing import Any, Literal

from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status

from crowdscribe.apps.accounts.access import ProjectRequest
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.api.access import REQUESTERS
from crowdscribe.apps.api.form_bodies import Body, body_for, validated
from crowdscribe.apps.api.shapes import Id, JobOut, Page, Paging, a_file, page
from crowdscribe.apps.corpus.audio_response import sound_response
from crowdscribe.apps.corpus.clip_audio import load_playback, original_sound
from crowdscribe.apps.privacy import hiding, revealing, suggesting
from crowdscribe.apps.privacy.forms import SettingsForm
from crowdscribe.apps.privacy.models import PrivacySettings, Stretch, Term
from crowdscribe.text.tags import PRIVATE_TAGS

router = Router(tags=["Privacy"])

Tag: Any = Literal[PRIVATE_TAGS]
Source: Any = Literal[tuple(Stretch.Source.values)]
PrivacyIn: Any = body_for("PrivacyIn", SettingsForm)


class PrivacyOut(Schema):
    hide_file_names: bool
    wait_for_drafts: bool
    clips_held_back: int = Field(description="They have yet to be searched, or have no draft.")
    job: JobOut | None = Field(description="The latest search of the transcripts.")

    @staticmethod
    def resolve_clips_held_back(settings: PrivacySettings) -> int:
        return settings.project.clips.filter(awaits_hiding=True, replaced=False).count()


class TermsIn(Body):
    terms: list[str] = Field(max_length=hiding.MAX_TERMS)
    tag: Tag = Field("[name]", description="A [name] is also hidden by each of its parts.")


class TermOut(Schema):
    id: int
    text: str
    tag: Tag
    found: int = Field(description="Stretches, so far.")


class StretchIn(Body):
    start: float = Field(description="In seconds, from the start of the recording.")
    end: float
    tag: Tag = "[name]"


class StretchOut(Schema):
    id: int
    recording_id: int | None
    clip_id: int | None = Field(description="Of an imported clip, which has no recording.")
    start: float
    end: float
    tag: Tag
    source: Source
    term_id: int | None
    unplaced: bool = Field(description="The words have no times, so all of the clip has a tone.")


class InRecording(Paging):
    recording_id: Id | None = None


class SuggestionOut(Schema):
    text: str
    kind: str
    tag: Tag
    count: int
    clip_id: int = Field(description="The first that has it.")


class OriginalAnswer(Schema):
    id: int
    text: str


class OriginalOut(Schema):
    name: str
    draft: str | None
    gold: str | None
    correction: str | None
    answers: list[OriginalAnswer]


def _terms(project: Project) -> QuerySet[Term]:
    found = Count("stretches", filter=Q(stretches__shown=False))
    return project.hidden_terms.annotate(found=found).order_by("pk")


@router.get("/privacy", auth=REQUESTERS, response=PrivacyOut)
def get_privacy(request: ProjectRequest) -> Any:
    return PrivacySettings.of(request.project)


@router.patch("/privacy", auth=REQUESTERS, response=PrivacyOut)
def change_privacy(request: ProjectRequest, body: PrivacyIn) -> Any:
    form = validated(partial(SettingsForm, instance=PrivacySettings.of(request.project)), body)
    hiding.save_settings(form.instance, request.user)
    return PrivacySettings.of(request.project)


@router.get("/privacy/terms", auth=REQUESTERS, response=Page[TermOut])
def list_hidden_terms(request: ProjectRequest, paging: Query[Paging]) -> Any:
    return page(request, paging, _terms(request.project))


@router.post("/privacy/terms", auth=REQUESTERS, response={202: list[TermOut]})
def hide_terms(request: ProjectRequest, body: TermsIn) -> Any:
    """Every clip is held back until a job has searched it. Stored exports are deleted."""
    terms = hiding.add_terms(request.project, [(one, body.tag) for one in body.terms], request.user)
    return Status(202, _terms(request.project).filter(pk__in=[term.pk for term in terms]))


@router.delete("/privacy/terms/{int:term_id}", auth=REQUESTERS, response={204: None})
def remove_hidden_term(request: ProjectRequest, term_id: int) -> None:
    """A job puts back its words and their sound."""
    hiding.remove_term(get_object_or_404(request.project.hidden_terms, pk=term_id), request.user)


@router.get("/privacy/suggestions", auth=REQUESTERS, response=Page[SuggestionOut])
def list_suggestions(request: ProjectRequest, query: Query[InRecording]) -> Any:
    """They miss things. Pages are of drafts: `limit`, `offset` and `count` count those."""
    project = request.project
    pk = query.recording_id
    recording = get_object_or_404(project.recordings, pk=pk) if pk else None
    return page(request, query, suggesting.drafts_of(project, recording), suggesting.suggested_by)


@router.get("/privacy/stretches", auth=REQUESTERS, response=Page[StretchOut])
def list_hidden_stretches(request: ProjectRequest, query: Query[InRecording]) -> Any:
    stretches = request.project.hidden_stretches.filter(shown=False, **query.filters())
    return page(request, query, stretches.order_by("pk"))


@router.post(
    "/recordings/{int:recording_id}/stretches", auth=REQUESTERS, response={201: StretchOut}
)
def hide_stretch(request: ProjectRequest, recording_id: int, body: StretchIn) -> Any:
    recording = get_object_or_404(request.project.recordings, pk=recording_id)
    return Status(201, hiding.hide_stretch(recording, body.start, body.end, body.tag, request.user))


@router.delete("/privacy/stretches/{int:stretch_id}", auth=REQUESTERS, response={204: None})
def show_stretch_again(request: ProjectRequest, stretch_id: int) -> None:
    stretch = get_object_or_404(request.project.hidden_stretches, pk=stretch_id)
    hiding.show_again(stretch, request.user)


@router.get("/clips/{int:clip_id}/original", auth=REQUESTERS, response=OriginalOut)
def get_original_clip(request: ProjectRequest, clip_id: int) -> Any:
    """Its name and texts, with nothing hidden."""
    return revealing.original_texts(get_object_or_404(request.project.clips, pk=clip_id))


@router.get(
    "/clips/{int:clip_id}/original/audio",
    auth=REQUESTERS,
    openapi_extra=a_file("MP3.", "audio/mpeg"),
)
def get_original_audio(request: ProjectRequest, clip_id: int) -> HttpResponse:
    """With no tone."""
    clip = get_object_or_404(request.project.clips.exclude(audio=""), pk=clip_id)
    return sound_response(request, load_playback(original_sound(str(clip.audio))))
