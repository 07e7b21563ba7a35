"""How far a batch has come, and what it has cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Count, F, Q, Sum

from crowdscribe.apps.hits.batches.lifecycle import checks_among
from crowdscribe.apps.hits.models import Batch, Hit

FINISHED = Q(answered=F("wanted"))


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
    def label(self) -> str:
        finished = self.complete and self.batch.state == Batch.State.OPEN
        return "Finished" if finished else self.batch.get_state_display()

    @property
    def spent(self) -> Decimal:
        return self.batch.reward * (self.answered + self.batch.checks_taken)

    @property
    def budget(self) -> Decimal:
        return self.batch.reward * (self.batch.answer_budget + self.batch.check_budget)

    @property
    def cost_of_one_more(self) -> Decimal:
        return self.batch.reward * (self.hits + checks_among(self.hits, self.batch.gold_rate))

    @property
    def answers_saved(self) -> int:
        """Against giving every HIT the batch's maximum."""
        most = self.batch.most_per_hit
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
