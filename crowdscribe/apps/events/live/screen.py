"""What viewers and typists are shown, and how promptly and fully."""

import math
from collections import deque
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from crowdscribe.apps.events.hidden_words import with_names_hidden
from crowdscribe.apps.events.live.clients import message
from crowdscribe.apps.events.live.store import RECENT_WORDS
from crowdscribe.audio.samples import Seconds
from crowdscribe.captions.captioner import Update
from crowdscribe.captions.corrections import Corrections, is_doubtful
from crowdscribe.captions.lines import follows_pause
from crowdscribe.captions.words import CaptionWord
from crowdscribe.redaction.terms import Finder
from crowdscribe.text.words import join_words

_MEASURED_WORDS = 80
_MEASURED_SECONDS = 30
_MARGIN = 50  # of the oldest words in hand, which may be the rest of a name or a correction


class Showing(NamedTuple):
    """The same words twice. Typists also get their times and doubts."""

    for_viewers: str
    for_typists: str


class _Piece(NamedTuple):
    text: str  # with what separates it from the last: a space, a new line or nothing
    start: Seconds
    end: Seconds
    doubtful: bool


class Screen:
    def __init__(self, recent: Sequence[CaptionWord], fixed_count: int, language: str) -> None:
        self._fixed_count, self._language = fixed_count, language
        self._recent = deque(recent, RECENT_WORDS)
        self._provisional: list[CaptionWord] = []
        self._corrections, self._finder = Corrections([], language), Finder([], [])
        self._sent: dict[int, _Piece] = {}  # by the word's number
        self._shown_until = recent[-1].end if recent else 0
        self._shown_after: deque[Seconds] = deque(maxlen=_MEASURED_WORDS)
        self._fixed_after: deque[Seconds] = deque(maxlen=_MEASURED_WORDS)

    def everything(self, *, afresh: bool = False) -> Showing:
        """With `afresh`, pages also drop the older words, which can no longer be changed."""
        return self._showing(min(self._sent, default=self._fixed_count), afresh)

    def revise(self, corrections: Corrections, finder: Finder) -> Showing | None:
        self._corrections, self._finder = corrections, finder
        return self._changes(self._fixed_count)

    def show(self, update: Update, now: Seconds) -> Showing | None:
        if not update.fixed and update.provisional == self._provisional:
            return None
        words = [*update.fixed, *update.provisional]
        self._shown_after += [now - word.end for word in words if word.start >= self._shown_until]
        self._shown_until = max([self._shown_until, *(word.end for word in words)])
        self._fixed_after += [now - word.end for word in update.fixed]
        self._recent += update.fixed
        self._fixed_count += len(update.fixed)
        self._provisional = update.provisional
        return self._changes(self._fixed_count - len(update.fixed))

    def delays(self) -> list[Seconds | None]:
        """The recent medians, from a word's being said to its first showing, and to its fixing."""
        return [median(each) if each else None for each in (self._shown_after, self._fixed_after)]

    def coverage(self, now: Seconds, recognised: bool) -> float | None:
        """Of recent speech, the share that typists caught.

        With the recogniser that is a share of words. Without it, only the seconds can be counted.
        """
        if not self._recent:
            return None
        until = now - (self.delays()[1] or 0)
        words = [word for word in self._recent if word.end > until - _MEASURED_SECONDS]
        if recognised:
            return sum(word.typists > 0 for word in words) / len(words) if words else None
        seconds = {math.floor(time) for word in words for time in (word.start, word.end)}
        return min(len(seconds) / max(min(until, _MEASURED_SECONDS), 1), 1)

    def _changes(self, fixed_before: int) -> Showing | None:
        """From the first word that a page has wrong, if there is one."""
        before, self._sent = self._sent, self._pieces()
        changed = [number for number, piece in self._sent.items() if before.get(number) != piece]
        if changed or fixed_before < self._fixed_count or len(before) != len(self._sent):
            oldest = min(self._sent, default=fixed_before)
            return self._showing(max(min([fixed_before, *changed]), oldest), afresh=False)
        return None

    def _pieces(self) -> dict[int, _Piece]:
        words = self._corrections.applied([*self._recent, *self._provisional])
        texts = with_names_hidden([word.shown for word in words], self._finder, self._language)
        pieces, previous, last = {}, None, ""
        oldest = self._fixed_count - len(self._recent)
        for number, (word, text) in enumerate(zip(words, texts, strict=True), oldest):
            parted = previous is None or follows_pause(previous, word) or not last
            joined = f"\n{text}" if parted else join_words([last, text])[len(last) :]
            if number >= oldest + min(oldest, _MARGIN):
                times = round(word.start, 2), round(word.end, 2)
                pieces[number] = _Piece(text and joined, *times, is_doubtful(word))
            previous, last = word, text or last
        return pieces

    def _showing(self, first: int, afresh: bool) -> Showing:
        pieces = [piece for number, piece in self._sent.items() if number >= first]
        texts, count = [piece.text for piece in pieces], self._fixed_count - first
        content = {"first": first, "fixed": texts[:count], "provisional": texts[count:]}
        content |= {"afresh": True} if afresh else {}
        details = [piece[1:] for piece in pieces]
        return Showing(
            message("captions", **content), message("captions", **content, details=details)
        )
