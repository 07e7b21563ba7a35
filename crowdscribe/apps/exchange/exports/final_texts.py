"""The transcript that stands for each clip in an export."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from crowdscribe.apps.consensus.models import UNCHECKED
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.text.normalise import spoken_form

# A clip that is kept back to test people has no consensus, or only a draft, and would leave a hole.
BY_GOLD = Q(gold__isnull=False) & (Q(consensus=None) | UNCHECKED)
BY_DRAFT = Q(gold__isnull=True) & UNCHECKED


class FinalText(NamedTuple):
    text: str
    readable: str
    confidence: float | None = None
    used: int | None = None
    unchecked: bool = True


def having_text(clips: QuerySet[Clip], content: str, min_confidence: float) -> QuerySet[Clip]:
    if content == "machine":
        return clips.filter(draft__isnull=False)
    # Tables show three decimals, and a clip shown as 0.9 should pass a filter of 0.9.
    fused = Q(consensus__confidence__gte=min_confidence - 0.0005)
    return clips.filter(fused | BY_GOLD)


def final_texts(
    clips: QuerySet[Clip], content: str, *fields: str
) -> Iterator[tuple[FinalText, list[Any]]]:
    """Each clip's, with the values of these fields."""
    if content == "machine":
        drafts = clips.values_list("draft__text", "language", *fields)
        for heard, language, *values in drafts.iterator():
            yield FinalText(spoken_form(heard, language), heard), values
        return
    fused = [f"consensus__{name}" for name in ("text", "readable", "confidence", "used")]
    marks = "consensus__checked", "consensus__corrected"
    rows = clips.values_list("gold", "language", *marks, *fused, *fields).iterator()
    for gold, language, checked, corrected, text, readable, confidence, used, *values in rows:
        unchecked = not (checked or corrected)
        if unchecked and gold is not None:
            yield FinalText(spoken_form(gold, language), gold, 1.0, 0, False), values
        else:
            yield FinalText(text, readable, confidence, used, unchecked), values
