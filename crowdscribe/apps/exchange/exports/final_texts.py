"""The transcript that stands for each clip in an export."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from crowdscribe.apps.corpus.models import Clip
from crowdscribe.text.normalise import spoken_form


class FinalText(NamedTuple):
    text: str
    readable: str
    confidence: float | None = None
    used: int | None = None


def having_text(clips: QuerySet[Clip], content: str, min_confidence: float) -> QuerySet[Clip]:
    if content == "machine":
        return clips.filter(draft__isnull=False)
    # Tables show three decimals, and a clip shown as 0.9 should pass a filter of 0.9.
    fused = Q(consensus__confidence__gte=min_confidence - 0.0005)
    # A clip that is kept back to test people has no consensus, and would leave a hole.
    return clips.filter(fused | Q(consensus=None, gold__isnull=False))


def final_texts(
    clips: QuerySet[Clip], content: str, *fields: str
) -> Iterator[tuple[FinalText, list[Any]]]:
    """Each clip's, with the values of these fields."""
    if content == "machine":
        for heard, *values in clips.values_list("draft__text", *fields).iterator():
            yield FinalText(heard, heard), values
        return
    fused = [f"consensus__{name}" for name in FinalText._fields]
    for gold, language, *row in clips.values_list("gold", "language", *fused, *fields).iterator():
        final = FinalText(*row[: len(fused)])
        if final.used is None:
            final = FinalText(spoken_form(gold, language), gold, 1.0, 0)
        yield final, row[len(fused) :]
