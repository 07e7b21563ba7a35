"""The answers that a requester reviews, and what is shown beside each."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import F, Q, QuerySet

from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.hits.batches.qualifications import compare_with
from crowdscribe.apps.hits.models import Assignment, Report
from crowdscribe.apps.jobs.models import Job
from crowdscribe.apps.review import flags
from crowdscribe.apps.review.decisions import version_of
from crowdscribe.apps.review.models import Appeal
from crowdscribe.apps.review.tasks import approve_many
from crowdscribe.text.metrics.error_rates import Comparison

Status = Assignment.Status

LISTS = {
    "waiting": ("Awaiting review", Q(status=Status.SUBMITTED)),
    "late": ("Late", Q(status=Status.SURPLUS)),
    "appeals": ("Appeals", Q(pk__in=Appeal.objects.filter(settled_at=None).values("assignment"))),
    "rejected": ("Rejected", Q(status__in=[Status.REJECTED, Status.DECLINED])),
    "approved": ("Approved", Q(status=Status.APPROVED)),
}


def answers_of(project: Project) -> QuerySet[Assignment]:
    # By a list of batches, which the index serves; a join would read every answer.
    return Assignment.objects.filter(batch__in=list(project.batches.values_list("pk", flat=True)))


def listed(answers: QuerySet[Assignment], name: str) -> QuerySet[Assignment]:
    """One of `LISTS`: the most suspect first, or the newest where they have been approved."""
    order = ["-pk"] if name == "approved" else ["-suspicion", "pk"]
    return answers.filter(LISTS[name][1]).order_by(*order)


def unflagged(answers: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Those that were held against a consensus or gold, and showed nothing."""
    compared = (
        Q(hit=None)
        | Q(clip__consensus__used__gt=0, clip__consensus__as_of__gte=F("submitted_at"))
        | Q(clip__consensus__used__gt=0, submitted_at=None)
    )
    return answers.filter(compared, status=Status.SUBMITTED, flags="")


def approve_unflagged(project: Project, answers: QuerySet[Assignment], by: User) -> Job:
    ids = list(unflagged(answers).values_list("pk", flat=True))
    return approve_many(assignment_ids=ids, user_id=by.pk).enqueue(project)


def open_reports(project: Project) -> QuerySet[Report]:
    rows = Report.objects.filter(settled=False, assignment__batch__project=project)
    # Splitting a clip is the answer to a report about its speakers.
    rows = rows.exclude(problem__in=Report.OF_SPEAKERS, assignment__clip__replaced=True)
    return rows.order_by("assignment__clip", "pk")


@dataclass(frozen=True)
class AnswerUnderReview:
    answer: Assignment
    flags: list[str]
    against: str  # what the answer is compared with, or nothing
    difference: list[tuple[str | None, str | None]]
    wer: float | None

    @property
    def version(self) -> str:
        return version_of(self.answer)

    @property
    def changes(self) -> Comparison | None:
        """From the draft to the answer, for one that began as the draft."""
        sheet = self.answer.shown()
        return compare_with(sheet.draft_text, self.answer) if sheet else None


def cases(answers: Iterable[Assignment]) -> list[AnswerUnderReview]:
    rows = list(answers)
    stored = Consensus.objects.filter(clip__in=[answer.clip_id for answer in rows])
    texts = dict(stored.filter(Q(used__gt=0) | Q(corrected=True)).values_list("clip", "text"))
    return [_case(answer, texts.get(answer.clip_id)) for answer in rows]


def _case(answer: Assignment, consensus: str | None) -> AnswerUnderReview:
    clip = answer.clip
    against, reference = ("consensus", consensus) if answer.hit_id else ("gold", clip.gold)
    if reference is None:
        return AnswerUnderReview(answer, flags.labels(answer), "", [], None)
    result = compare_with(reference, answer)
    return AnswerUnderReview(answer, flags.labels(answer), against, result.pairs, result.wer)
