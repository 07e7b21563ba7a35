"""Answers, and the decisions about them."""

from datetime import datetime
from typing import Any, Literal

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status

from crowdscribe.apps.accounts.access import ProjectRequest
from crowdscribe.apps.api.access import READERS, REQUESTERS
from crowdscribe.apps.api.batches import HitKind
from crowdscribe.apps.api.form_bodies import Body
from crowdscribe.apps.api.shapes import MAX_PAGE, Id, JobOut, Page, Paging, page
from crowdscribe.apps.hits.batches.lifecycle import settle_reports
from crowdscribe.apps.hits.counted_answers import clips_in_hand
from crowdscribe.apps.hits.models import UNANSWERED, Assignment, Report
from crowdscribe.apps.review import decisions, flags, queue
from crowdscribe.fusion.reviewing.doubts import Kind

router = Router(tags=["Review"])


# The schema names an enumeration by its class, and these two names are taken.
AnswerStatus: Any = Literal[tuple(Assignment.Status.values)]
ClipProblem: Any = Literal[tuple(Report.Problem.values)]
ListName: Any = Literal[tuple(queue.LISTS)]
DecisionName: Any = Literal[tuple(decisions.DECISIONS)]


class AppealOut(Schema):
    text: str
    reply: str
    settled_at: datetime | None


class AnswerOut(Schema):
    id: int
    clip_id: int
    clip: str = Field(alias="clip.name")
    transcriber_id: int
    worker: str = Field(alias="transcriber.name")
    batch_id: int
    purpose: Assignment.Purpose
    kind: HitKind = Field(
        description="Unless it is `blind`, the text is the draft as they left it."
    )
    status: AnswerStatus
    text: str
    mended: bool | None = Field(description="The planted error, if there was one.")
    version: str = Field(description="Changes when the text is amended.")
    noise: bool | None
    difficulty: int | None
    confidence: int | None
    language: str
    work_seconds: float | None
    flags: list[str] = Field(description="Reasons to look at it. None rejects by itself.")
    suspicion: float
    reason: str = Field(description="For the decision.")
    appeal: AppealOut | None = None
    submitted_at: datetime | None

    @staticmethod
    def resolve_kind(assignment: Assignment) -> Kind:
        return sheet.kind if (sheet := assignment.shown()) else Kind.BLIND

    @staticmethod
    def resolve_version(assignment: Assignment) -> str:
        return decisions.version_of(assignment)

    @staticmethod
    def resolve_flags(assignment: Assignment) -> list[str]:
        return flags.labels(assignment)


class WhoseAnswers(Schema):
    clip_id: Id | None = None
    transcriber_id: Id | None = None
    batch_id: Id | None = None


class AnswerFilter(Paging, WhoseAnswers):
    status: AnswerStatus | None = None


class QueueFilter(Paging, WhoseAnswers):
    show: ListName = "waiting"


class DecisionIn(Body):
    decision: DecisionName = Field(
        description="`reverse` approves a rejected answer, and `uphold` turns down an appeal."
    )
    answer_ids: list[Id] = Field(min_length=1, max_length=MAX_PAGE)
    reason: str = Field(
        "", max_length=decisions.MAX_REASON, description="Shown to them. Needed unless approving."
    )
    versions: dict[int, str] = Field(
        {},
        description="By answer's id, the `version` that you read. One that has changed since is "
        "left undecided, and the reply is then a 422 that names it.",
    )


class Decided(Schema):
    changed: int = Field(description="The others were already decided.")


class ReportOut(Schema):
    id: int
    clip_id: int = Field(alias="assignment.clip_id")
    problem: ClipProblem
    note: str


class SettlementIn(Body):
    withdraw: bool = Field(description="Take the clip out of its batch, or leave it in.")


def _answers(request: ProjectRequest) -> QuerySet[Assignment]:
    rows = queue.answers_of(request.project).exclude(status__in=UNANSWERED)
    rows = rows.exclude(clip__in=clips_in_hand(request.user))
    return rows.select_related("clip", "transcriber", "appeal")


@router.get("/answers", auth=READERS, response=Page[AnswerOut])
def list_answers(request: ProjectRequest, query: Query[AnswerFilter]) -> Any:
    return page(request, query, _answers(request).filter(**query.filters()).order_by("pk"))


@router.get("/review", auth=REQUESTERS, response=Page[AnswerOut])
def list_review_queue(request: ProjectRequest, query: Query[QueueFilter]) -> Any:
    """The most suspect first."""
    answers = _answers(request).filter(**query.filters("show"))
    return page(request, query, queue.listed(answers, query.show))


@router.post("/review", auth=REQUESTERS, response=Decided)
def approve_or_reject(request: ProjectRequest, body: DecisionIn) -> Any:
    """Approving is for good. A rejected answer's HIT reopens."""
    ids = set(body.answer_ids)
    if _answers(request).filter(pk__in=ids).count() < len(ids):
        raise Http404
    decision = decisions.DECISIONS[body.decision]
    changed = decisions.decide_each(decision, sorted(ids), body.reason, request.user, body.versions)
    return {"changed": changed}


@router.post("/review/approve-unflagged", auth=REQUESTERS, response={202: JobOut})
def approve_unflagged(request: ProjectRequest, query: Query[WhoseAnswers]) -> Any:
    """Those that were compared with a consensus or gold, and showed nothing."""
    answers = queue.answers_of(request.project).filter(**query.model_dump(exclude_none=True))
    return Status(202, queue.approve_unflagged(request.project, answers, request.user))


@router.get("/reports", auth=REQUESTERS, response=Page[ReportOut])
def list_open_reports(request: ProjectRequest, paging: Query[Paging]) -> Any:
    """What transcribers have said is wrong with clips."""
    return page(request, paging, queue.open_reports(request.project).select_related("assignment"))


@router.post("/clips/{int:clip_id}/settle-reports", auth=REQUESTERS, response={204: None})
def settle_clip_reports(request: ProjectRequest, clip_id: int, body: SettlementIn) -> None:
    clip = get_object_or_404(request.project.clips, pk=clip_id)
    settle_reports(clip, withdraw=body.withdraw, by=request.user)
