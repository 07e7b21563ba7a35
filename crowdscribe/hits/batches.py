"""Launching a batch, and following it."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet, Sum

from crowdscribe.accounts.models import Project
from crowdscribe.corpus.models import Clip
from crowdscribe.errors import InputError
from crowdscribe.hits.models import Batch, Hit

FINISHED = Q(answered=F("wanted"))


def unlaunched(project: Project) -> QuerySet[Clip]:
    return project.clips.filter(hits=None).exclude(audio="").order_by("pk")


@transaction.atomic
def launch(batch: Batch, clip_ids: Sequence[int]) -> Batch:
    """Save the batch, with one HIT for each of these clips."""
    # A second click on Launch waits here, and then finds its clips taken.
    Project.objects.select_for_update().get(pk=batch.project_id)
    if not clip_ids or not set(clip_ids) <= set(
        unlaunched(batch.project).values_list("pk", flat=True)
    ):
        raise InputError("These clips have already been launched.")
    batch.save()
    each = batch.assignments_per_hit
    Hit.objects.bulk_create(
        Hit(batch=batch, clip_id=clip_id, wanted=each, places=each) for clip_id in clip_ids
    )
    return batch


def ask_for_one_more(hits: QuerySet[Hit]) -> None:
    hits.update(wanted=F("wanted") + 1, places=F("places") + 1)


@dataclass(frozen=True)
class Progress:
    batch: Batch
    hits: int
    finished: int
    wanted: int
    answered: int
    places: int

    @property
    def in_hand(self) -> int:
        return self.wanted - self.answered - self.places

    @property
    def complete(self) -> bool:
        return self.finished == self.hits

    @property
    def spent(self) -> Decimal:
        return self.batch.reward * self.answered

    @property
    def budget(self) -> Decimal:
        return self.batch.reward * self.batch.answer_budget

    @property
    def answers_saved(self) -> int:
        """Against giving every HIT the batch's maximum."""
        most = self.batch.max_assignments_per_hit or self.batch.assignments_per_hit
        return max(most * self.hits - self.wanted, 0)

    @property
    def saved(self) -> Decimal:
        return self.batch.reward * self.answers_saved


def progress_of(batches: Sequence[Batch]) -> list[Progress]:
    totals = (
        Hit.objects.filter(batch__in=batches)
        .values_list("batch")
        .annotate(Count("pk"), finished=Count("pk", filter=FINISHED))
        .annotate(Sum("wanted"), Sum("answered"), Sum("places"))
    )
    by_batch = {batch_id: counts for batch_id, *counts in totals}
    return [Progress(batch, *by_batch.get(batch.pk, [0] * 5)) for batch in batches]
