"""How good some clips' transcripts are, taken together."""

from typing import NamedTuple

from django.db.models import Count, F, FloatField, Q, QuerySet, Sum
from django.db.models.functions import Greatest

from crowdscribe.apps.consensus.models import Consensus


class Figures(NamedTuple):
    clips: int
    unchecked: int
    doubtful: int
    expected_wer: float | None  # a fraction, over all their words

    @property
    def checked(self) -> int:
        return self.clips - self.unchecked


def figures_of(rows: QuerySet[Consensus]) -> Figures:
    words = Greatest("length", 1)
    totals = rows.filter(clip__replaced=False).aggregate(
        clips=Count("pk"),
        unchecked=Count("pk", filter=Q(checked=False, corrected=False)),
        disputed=Count("pk", filter=Q(doubtful=True)),
        errors=Sum(F("expected_wer") * words, output_field=FloatField()),
        words=Sum(words),
    )
    wer = totals["errors"] / totals["words"] if totals["clips"] else None
    return Figures(totals["clips"], totals["unchecked"], totals["disputed"], wer)
