"""The machine's drafts, and the choice of the model that makes them."""

from datetime import datetime
from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status

from crowdscribe.apps.accounts.access import ProjectRequest
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.api.access import READERS, REQUESTERS
from crowdscribe.apps.api.form_bodies import Body
from crowdscribe.apps.api.shapes import Id, JobOut
from crowdscribe.apps.consensus.figures import figures_of
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.corpus.drafts import choice
from crowdscribe.apps.corpus.drafts.tasks import start_drafting
from crowdscribe.apps.corpus.models import Draft

router = Router(tags=["Drafts"])


class RivalOut(Schema):
    text: str = Field(description="Empty for no word.")
    chance: float


class DraftWordOut(Schema):
    text: str
    start: float | None = Field(description="In seconds, from the start of the clip.")
    end: float | None
    confidence: float | None
    rivals: list[RivalOut]


class DraftOut(Schema):
    text: str
    confidence: float | None = Field(description="By the machine's own account.")
    words: list[DraftWordOut]
    model: str = Field(description="Empty for one that was brought.")
    revision: str = Field(description="The hub's commit, or else the model's fingerprint.")
    file_name: str = Field(description="Of one that was brought.")
    shown: bool = Field(description="To transcribers. It is then never replaced.")
    created_at: datetime

    @staticmethod
    def resolve_words(draft: Draft) -> list[dict[str, Any]]:
        return [
            word._asdict() | {"rivals": [{"text": text, "chance": p} for text, p in word.rivals]}
            for word in draft.whole().words
        ]


class DraftingIn(Body):
    language: str
    choice: str = Field(description="`default`, `sphinx`, `off`, or a model's name on the hub.")


class DraftingOut(Schema):
    language: str
    choice: str
    model: str | None = Field(description="The one that drafts new recordings, if any does.")


class QualityOut(Schema):
    clips: int = Field(description="Those that have a transcript.")
    unchecked: int = Field(description="Of those, the ones that are the draft alone.")
    doubtful: int = Field(description="The draft and people disagree on a negation or a number.")
    expected_wer: float | None = Field(description="A fraction, over all their words.")


class QualityFilter(Schema):
    recording_id: Id | None = None


def _drafting(project: Project, language: str) -> dict[str, Any]:
    drafter = choice.drafter_for(project, language)
    chosen = choice.chosen_name(project, language)
    return {"language": language, "choice": chosen, "model": drafter and drafter.name}


@router.get("/clips/{int:clip_id}/draft", auth=READERS, response=DraftOut)
def get_draft(request: ProjectRequest, clip_id: int) -> Any:
    return get_object_or_404(Draft, clip__project=request.project, pk=clip_id)


@router.post("/imported-clips/transcribe", auth=READERS, response={202: JobOut})
def transcribe_imported_clips(request: ProjectRequest) -> Any:
    """Draft those that have audio, as for a recording."""
    return Status(202, start_drafting(request.project, None, asked=True))


@router.get("/quality", auth=READERS, response=QualityOut)
def get_quality(request: ProjectRequest, query: Query[QualityFilter]) -> Any:
    """How good the project's transcripts are expected to be, or one recording's."""
    rows = Consensus.objects.filter(clip__project=request.project)
    return figures_of(
        rows.filter(clip__recording=query.recording_id) if query.recording_id else rows
    )


@router.get("/drafting", auth=READERS, response=list[DraftingOut])
def list_drafting_models(request: ProjectRequest) -> Any:
    """One for each of the project's languages."""
    return [_drafting(request.project, language) for language in request.project.languages]


@router.put("/drafting", auth=REQUESTERS, response=DraftingOut)
def choose_drafting_model(request: ProjectRequest, body: DraftingIn) -> Any:
    """Only an administrator may name one that is not OpenAI's Whisper or NVIDIA's Parakeet TDT."""
    choice.choose(request.project, body.language, body.choice, request.user)
    return _drafting(request.project, body.language)
