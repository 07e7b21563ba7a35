"""What every timed format is read into."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from crowdscribe.text.words import split_unspaced


class Word(NamedTuple):
    text: str
    start: float  # in seconds, from the start of the recording
    end: float
    confidence: float | None = None
    speaker: str | None = None


class Phrase(NamedTuple):
    """One word that has times of its own, or several that only share theirs."""

    words: list[Word]

    @property
    def start(self) -> float:
        return self.words[0].start

    @property
    def end(self) -> float:
        return self.words[-1].end


def phrase_of(text: str, start: float, end: float, speaker: str | None) -> Phrase:
    texts = (word for chunk in text.split() for word in split_unspaced(chunk))
    return Phrase(spread([Word(one, 0, 0, None, speaker) for one in texts], start, end))


def spread(words: Sequence[Word], start: float, end: float) -> list[Word]:
    """They share the time by their lengths."""
    edges = list(accumulate((len(word.text) + 1 for word in words), initial=0))
    pace = (end - start) / max(edges[-1], 1)
    return [
        word._replace(start=start + pace * first, end=start + pace * last)
        for word, (first, last) in zip(words, pairwise(edges), strict=True)
    ]


def checked_times(start: object, end: object) -> tuple[float, float]:
    """Raises ValueError with the cause."""
    if not isinstance(start, int | float) or not isinstance(end, int | float):
        raise ValueError("its start and end must be numbers of seconds")
    if not (0 <= start < 10**7 and abs(end) < 10**7):
        raise ValueError("its time is negative, or too large")
    if end < start:
        raise ValueError("it ends before it starts")
    return float(start), float(end)


def as_chance(value: object) -> float | None:
    """Some tools put a log-likelihood in its place."""
    return round(float(value), 4) if isinstance(value, int | float) and 0 <= value <= 1 else None
