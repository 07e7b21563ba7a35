"""A consensus, arranged for reading."""

from typing import NamedTuple

from crowdscribe.fusion.consensus import Consensus, Scores
from crowdscribe.reliability import models

DOUBTFUL_BELOW = 0.8
SLOTS_PER_LINE = 10


class MarkedWord(NamedTuple):
    text: str
    confidence: float
    doubtful: bool


class Cell(NamedTuple):
    word: str | None
    differs: bool


class Line(NamedTuple):
    """Part of the alignment, narrow enough to read."""

    answers: list[tuple[str, list[Cell]]]
    winners: list[MarkedWord]


def _marked(text: str, confidence: float) -> MarkedWord:
    return MarkedWord(text, confidence, confidence < DOUBTFUL_BELOW)


def marked_words(stored: models.Consensus) -> list[MarkedWord]:
    return [_marked(word.text, word.confidence) for word in stored.words()]


def alignment_lines(consensus: Consensus) -> list[Line]:
    lines = []
    for start in range(0, len(consensus.slots), SLOTS_PER_LINE):
        slots = consensus.slots[start : start + SLOTS_PER_LINE]
        answers = [
            (worker, [Cell(slot.words[row], slot.words[row] != slot.winner) for slot in slots])
            for row, worker in enumerate(consensus.workers)
        ]
        lines.append(Line(answers, [_marked(slot.winner or "", slot.confidence) for slot in slots]))
    return lines


def scores_by_worker(consensus: Consensus) -> dict[str, Scores]:
    return dict(zip(consensus.workers, consensus.scores, strict=True))
