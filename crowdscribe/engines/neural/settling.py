"""From overlapping readings of a stream to words that never change."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from crowdscribe.audio.samples import Seconds
from crowdscribe.engines.interface import HeardWord
from crowdscribe.text.spelling import bare, closing_mark, following

AHEAD: Seconds = 2  # of sound that must follow a word before it is settled
_DRIFT: Seconds = 0.4  # between two readings' times for one word
_ENOUGH: Seconds = 0.9  # of sound after a stretch, for a reading of it to be a candidate
_WORTH = 0.3  # the chance of being right above which a word is better written than not
_LATEST = 0.15  # in words: the worth of the most sound after it
_AGREEMENT = 0.5  # and of each other reading that has the same word


class Reading(NamedTuple):
    start: Seconds
    end: Seconds
    words: list[HeardWord]


class Settling:
    """A stretch is read several times, and any one reading may pass over it. The surest counts."""

    def __init__(self) -> None:
        self._readings: deque[Reading] = deque(maxlen=4)
        self._last: HeardWord | None = None
        self.until: Seconds = 0
        self.tentative: list[HeardWord] = []

    def add(self, reading: Reading) -> list[HeardWord]:
        self._readings.append(reading)
        return self._settle(max(reading.end - AHEAD, self.until))

    def finish(self) -> list[HeardWord]:
        if not self._readings:
            return []
        settled = self._settle(self._readings[-1].end + _DRIFT)
        self.until = self._readings[-1].end
        self._readings.clear()
        return settled

    def _settle(self, until: Seconds) -> list[HeardWord]:
        *earlier, latest = self._readings
        readings = [latest, *(one for one in reversed(earlier) if one.end >= until + _ENOUGH)]
        stretches = [[w for w in self._news(one) if w.start < until] for one in readings]
        best = max(stretches, key=lambda own: self._worth(own) + _LATEST * (own is stretches[0]))
        settled = self._in_sequence([*best[:-1], *(_marked_as(latest, w) for w in best[-1:])])
        self._last, self.until = settled[-1] if settled else self._last, until
        rests = (self._news(one) for one in reversed(self._readings))
        self.tentative = self._in_sequence(next(filter(None, rests), []))
        return settled

    def _news(self, reading: Reading) -> list[HeardWord]:
        """Its words after the last settled one."""
        words, last = reading.words, self._last
        oldest = self.until - _DRIFT
        if last:
            same = (at for at, word in enumerate(words) if _is_same(word, last))
            found = min(same, key=lambda at: abs(words[at].start - last.start), default=None)
            if found is not None:
                words = words[found + 1 :]
            else:
                words = [w for w in words if w.start > last.start + 0.75 * (last.end - last.start)]
        return [word for word in words if word.start >= oldest]

    def _worth(self, words: Sequence[HeardWord]) -> float:
        def backing(word: HeardWord) -> int:
            return sum(any(_is_same(word, w) for w in one.words) for one in self._readings) - 1

        return sum((w.confidence or 0) - _WORTH + _AGREEMENT * backing(w) for w in words)

    def _in_sequence(self, words: list[HeardWord]) -> list[HeardWord]:
        """Another reading wrote the last word, with its own idea of where sentences end."""
        if not (words and self._last):
            return words
        first = words[0]
        text, start = following(self._last.word, first.word), max(first.start, self._last.end)
        first = _written(first, text)._replace(start=start, end=max(start, first.end))
        return [first, *words[1:]]


def _marked_as(reading: Reading, word: HeardWord) -> HeardWord:
    """The reading that has heard most of what follows knows best whether a sentence ends here."""
    same = next((one for one in reading.words if _is_same(one, word)), word)
    text = word.word.removesuffix(closing_mark(word.word)) + closing_mark(same.word)
    return _written(word, text)


def _written(word: HeardWord, text: str) -> HeardWord:
    rivals = {text if one == word.word else one: p for one, p in (word.rivals or {}).items()}
    return word._replace(word=text, rivals=rivals)


def _is_same(word: HeardWord, other: HeardWord) -> bool:
    return abs(word.start - other.start) <= _DRIFT and bare(word.word) == bare(other.word)
