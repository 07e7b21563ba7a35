"""The transcribers, and the crowd's statistics."""

from typing import Any

from django.db.models import Count
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from crowdscribe.apps.accounts.access import ProjectRequest
from crowdscribe.apps.api.access import READERS, REQUESTERS
from crowdscribe.apps.api.form_bodies import Body
from crowdscribe.apps.api.shapes import Page, Paging, page
from crowdscribe.apps.consensus.store import stored_history
from crowdscribe.apps.erasure.transcribers import anonymise
from crowdscribe.apps.hits.care import cares
from crowdscribe.apps.hits.models import COUNTED, Assignment, Transcriber
from crowdscribe.apps.review import decisions, statistics

router = Router(tags=["Transcribers"])


class TranscriberOut(Schema):
    id: int
    name: str
    native_language: str
    experienced: bool | None
    passed_entry_test: bool | None
    blocked: bool
    approvals: int
    rejections: int
    answers: int = Field(description="Those that count.")
    skill: float | None = Field(description="The estimated share of words that they get right.")
    care: float | None = Field(
        description="The share of planted errors that they mend, beyond luck."
    )
    planted_errors: int = Field(description="That they have met.")


class BlockIn(Body):
    blocked: bool


class Stretch(Schema):
    answers: int = Field(description="How many they had given by its end.")
    reliability: float


class StatisticsOut(Schema):
    responses: dict[str, int] = Field(description="How many answered each question.")
    frequencies: dict[str, list[float]] = Field(description="Of the responses 1 to 3, or yes, no.")
    correlations: dict[str, list[float | None]] = Field(description="Between the questions.")
    time_ratios: dict[int, list[float]] = Field(
        description="By confidence, the share of answers in each bin of work time over length."
    )
    ratio_edges: list[int] = Field(statistics.RATIO_EDGES, description="Where each bin starts.")
    timings: list[list[float]] = Field(description="The newest answers' length and work time.")
    timing_correlation: float | None


def _with_skill(request: ProjectRequest, rows: list[Transcriber]) -> list[dict[str, Any]]:
    history = stored_history(request.project)
    counted = Assignment.objects.filter(transcriber__in=rows, status__in=COUNTED)
    answers = dict(counted.values_list("transcriber").annotate(Count("pk")))
    records = cares(row.pk for row in rows)
    return [
        vars(row)
        | {"answers": answers.get(row.pk, 0), "skill": history.skill(row.name)}
        | {"care": care.share if (care := records[row.pk]).met else None}
        | {"planted_errors": care.met}
        for row in rows
    ]


@router.get("/transcribers", auth=READERS, response=Page[TranscriberOut])
def list_transcribers(request: ProjectRequest, paging: Query[Paging]) -> Any:
    rows = request.project.transcribers.order_by("pk")
    return page(request, paging, rows, lambda own: _with_skill(request, own))


@router.get("/transcribers/{int:transcriber_id}", auth=READERS, response=TranscriberOut)
def get_transcriber(request: ProjectRequest, transcriber_id: int) -> Any:
    transcriber = get_object_or_404(request.project.transcribers, pk=transcriber_id)
    return _with_skill(request, [transcriber])[0]


@router.patch("/transcribers/{int:transcriber_id}", auth=REQUESTERS, response=TranscriberOut)
def block_or_unblock(request: ProjectRequest, transcriber_id: int, body: BlockIn) -> Any:
    """A blocked person gets no new clip, and keeps their pay."""
    transcriber = get_object_or_404(request.project.transcribers, pk=transcriber_id)
    decisions.set_blocked(transcriber, body.blocked, request.user)
    return _with_skill(request, [transcriber])[0]


@router.post(
    "/transcribers/{int:transcriber_id}/anonymise", auth=REQUESTERS, response=TranscriberOut
)
def anonymise_transcriber(request: ProjectRequest, transcriber_id: int) -> Any:
    """Their answers stay, under a name that says nothing. It cannot be undone."""
    transcriber = get_object_or_404(
        request.project.transcribers.exclude(name=""), pk=transcriber_id
    )
    anonymise(transcriber, request.user)
    return _with_skill(request, [transcriber])[0]


@router.get("/transcribers/{int:transcriber_id}/reliability", auth=READERS, response=list[Stretch])
def get_reliability_over_time(request: ProjectRequest, transcriber_id: int) -> Any:
    transcriber = get_object_or_404(request.project.transcribers, pk=transcriber_id)
    stretches = statistics.reliability_over_time(transcriber)
    return [{"answers": answers, "reliability": mean} for answers, mean in stretches]


@router.get("/statistics", auth=READERS, response=StatisticsOut)
def get_statistics(request: ProjectRequest) -> Any:
    """The questionnaire's responses, their correlations, and work time against clip length."""
    return statistics.statistics(request.project)
