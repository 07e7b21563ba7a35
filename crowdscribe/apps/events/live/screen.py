"""What viewers are shown, and how promptly and fully."""

import math
from collections import deque
from collections.abc import Sequence
from statistics import median

from crowdscribe.apps.events.live.clients import message
from crowdscribe.apps.events.live.store import RECENT_WORDS
from crowdscribe.audio.samples import Seconds
from crowdscribe.captions.captioner import Update
from crowdscribe.captions.lines import follows_pause
from crowdscribe.captions.words import CaptionWord
from crowdscribe.text.words import join_words

_MEASURED_WORDS = 80
_MEASURED_SECONDS = 30


class Screen:
    def __init__(self, recent: Sequence[CaptionWord], fixed_count: int) -> None:
        self._fixed_count = fixed_count
        self._recent = deque(recent, RECENT_WORDS)
        self._provisional: list[CaptionWord] = []
        self._shown_until = recent[-1].end if recent else 0
        self._shown_after: deque[Seconds] = deque(maxlen=_MEASURED_WORDS)
        self._fixed_after: deque[Seconds] = deque(maxlen=_MEASURED_WORDS)

    def everything(self) -> str:
        return self._message(list(self._recent), None)

    def show(self, update: Update, now: Seconds) -> str | None:
        """The message for viewers, if they would see a change."""
        same = [w.shown for w in update.provisional] == [w.shown for w in self._provisional]
        previous = self._recent[-1] if self._recent else None
        words = [*update.fixed, *update.provisional]
        self._shown_after += [now - word.end for word in words if word.start >= self._shown_until]
        self._shown_until = max([self._shown_until, *(word.end for word in words)])
        self._fixed_after += [now - word.end for word in update.fixed]
        self._recent += update.fixed
        self._fixed_count += len(update.fixed)
        self._provisional = update.provisional
        return self._message(update.fixed, previous) if update.fixed or not same else None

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

    def _message(self, fixed: list[CaptionWord], previous: CaptionWord | None) -> str:
        """Each word comes with what separates it from the last: a space, a new line or nothing."""
        pieces = []
        for word in [*fixed, *self._provisional]:
            if not word.shown:
                pieces.append("")
            elif previous is None or follows_pause(previous, word):
                pieces.append(f"\n{word.shown}")
            else:
                pieces.append(join_words([previous.word, word.shown])[len(previous.word) :])
            previous = word
        first, count = self._fixed_count - len(fixed), len(fixed)
        return message("captions", first=first, fixed=pieces[:count], provisional=pieces[count:])
