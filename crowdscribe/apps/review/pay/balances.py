"""Sums over the ledger: what is earned, pending and paid, and the effective hourly rate."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet, Sum

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.hits.models import Assignment, Visit
from crowdscribe.apps.review.models import (
    DELETED_ANSWER,
    MILLS_PER_CENT,
    Entry,
    PayoutLine,
    amount_of,
)

Status = Assignment.Status


@dataclass
class Balance:
    """In the project's currency. `pending` is for answers that await review."""

    earned: Decimal = Decimal(0)
    pending: Decimal = Decimal(0)
    paid: Decimal = Decimal(0)
    seconds: float = 0

    @property
    def owed(self) -> Decimal:
        return self.earned - self.paid

    @property
    def hourly_rate(self) -> Decimal | None:
        """If all that is pending is approved. The time of rejected answers counts too."""
        if self.seconds < 1:
            return None
        return round((self.earned + self.pending) * 3600 / Decimal(self.seconds), 2)

    def __add__(self, other: "Balance") -> "Balance":
        return Balance(
            self.earned + other.earned,
            self.pending + other.pending,
            self.paid + other.paid,
            self.seconds + other.seconds,
        )


def _of_answers(project: Project, answers: QuerySet[Assignment]) -> dict[int, Balance]:
    rewards = dict(project.batches.filter(imported=False).values_list("pk", "reward"))
    rows = (
        answers.filter(batch__in=rewards)
        .values_list("batch", "transcriber")
        .annotate(
            approved=Count("status", filter=Q(status=Status.APPROVED)),
            pending=Count("status", filter=Q(status=Status.SUBMITTED)),
            seconds=Sum("work_seconds", default=0),
        )
    )
    found: dict[int, Balance] = defaultdict(Balance)
    for batch, pk, approved, pending, seconds in rows:
        found[pk] += Balance(rewards[batch] * approved, rewards[batch] * pending, seconds=seconds)
    return found


def balance_of_visits(project: Project, visits: QuerySet[Visit]) -> Balance:
    """What the answers of these visits alone have earned, those that were deleted too."""
    answers = Assignment.objects.filter(visit__in=visits)
    balance = sum(_of_answers(project, answers).values(), Balance())
    gone = withdrawn(project.ledger.filter(visit__in=visits))
    return balance + Balance(gone.amount, seconds=gone.seconds)


class Withdrawn(NamedTuple):
    answers: int
    amount: Decimal
    seconds: float


def withdrawn(entries: QuerySet[Entry]) -> Withdrawn:
    """The rewards that have no answer to show, since its recording was deleted."""
    sums = entries.filter(key__startswith=DELETED_ANSWER).aggregate(
        answers=Count("pk"), total=Sum("mills", default=0), time=Sum("seconds", default=0)
    )
    return Withdrawn(sums["answers"], amount_of(sums["total"]), sums["time"])


def balances(project: Project, transcriber_id: int | None = None) -> dict[int, Balance]:
    """By transcriber's id: everyone's, or one person's. Someone with nothing reads as zero."""
    whose = Q(transcriber=transcriber_id) if transcriber_id else Q()
    found = _of_answers(project, Assignment.objects.filter(whose))
    entries = project.ledger.filter(whose).values_list("transcriber")
    for pk, mills, seconds in entries.annotate(Sum("mills"), Sum("seconds")):
        found[pk].earned = amount_of(mills)  # The ledger has bonuses too, and outlasts the answers.
        found[pk].seconds += seconds
    lines = PayoutLine.objects.filter(whose, payout__project=project).values_list("transcriber")
    for pk, cents in lines.annotate(Sum("cents")):
        found[pk].paid = amount_of(cents * MILLS_PER_CENT)
    return found
