"""A consensus, arranged for reading."""

from typing import NamedTuple

from django.db.models import F, OrderBy, Q, QuerySet

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.consensus import models
from crowdscribe.apps.consensus.models import UNCHECKED
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.fusion.consensus import Consensus, Scores
from crowdscribe.text.normalise import spoken_words
from crowdscribe.text.tags import GAP, PRIVATE_TAGS

DOUBTFUL_BELOW = 0.8
SLOTS_PER_LINE = 10
ORDERS: dict[str, list[str | OrderBy]] = {
    "": ["pk"],
    "doubtful": [F("consensus__confidence").asc(nulls_last=True), "pk"],
}
ONLY = {"": Q(), "unchecked": UNCHECKED, "doubtful": Q(consensus__doubtful=True)}


def find_clips(project: Project, words: str, order: str, only: str) -> QuerySet[Clip]:
    rows = project.clips.select_related("consensus", "draft", "speaker").filter(ONLY.get(only, Q()))
    rows = rows.filter(replaced=False)
    if words := words.replace("\0", "").strip():
        rows = rows.filter(Q(name__icontains=words) | Q(consensus__readable__icontains=words))
    return rows.order_by(*ORDERS.get(order, ORDERS[""]))


class MarkedWord(NamedTuple):
    text: str
    confidence: float
    doubtful: bool


class Cell(NamedTuple):
    word: str | None
    differs: bool


class Line(NamedTuple):
    """Part of the alignment, narrow enough to read."""

    drafted: list[Cell]  # empty with no draft
    answers: list[tuple[str, list[Cell]]]
    winners: list[MarkedWord]


def _marked(text: str, confidence: float) -> MarkedWord:
    return MarkedWord(text, confidence, is_doubtful(text, confidence))


def marked_words(stored: models.Consensus) -> list[MarkedWord]:
    """With the tags, since people read these."""
    if stored.corrected:
        words = spoken_words(stored.readable, stored.detail["language"], tags=True)
        return [_marked(word, 1.0) for word in words]
    return [
        _marked(slot.winner, slot.confidence) for slot in stored.standing().slots if slot.winner
    ]


def alignment_lines(consensus: Consensus) -> list[Line]:
    lines, has_draft = [], any(slot.drafted for slot in consensus.slots)
    for start in range(0, len(consensus.slots), SLOTS_PER_LINE):
        slots = consensus.slots[start : start + SLOTS_PER_LINE]
        answers = [
            (worker, [Cell(slot.words[row], slot.words[row] != slot.winner) for slot in slots])
            for row, worker in enumerate(consensus.workers)
        ]
        drafted = [Cell(slot.drafted, slot.drafted != slot.winner) for slot in slots]
        winners = [_marked(slot.winner or "", slot.confidence) for slot in slots]
        lines.append(Line(drafted if has_draft else [], answers, winners))
    return lines


def scores_by_worker(consensus: Consensus) -> dict[str, Scores]:
    return dict(zip(consensus.workers, consensus.scores, strict=True))


def is_doubtful(word: str | None, confidence: float) -> bool:
    """Listening cannot mend a tag that hides something."""
    return word == GAP or (confidence < DOUBTFUL_BELOW and word not in PRIVATE_TAGS)
