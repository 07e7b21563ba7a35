"""The values that pass between typists, the recogniser and the captions.

Times are seconds since the event began.
"""

from collections.abc import Sequence
from typing import NamedTuple

from crowdscribe.audio.samples import Seconds
from crowdscribe.engines.interface import HeardWord


class TypedWord(NamedTuple):
    worker: str
    time: Seconds  # when its last key was pressed
    word: str


def sharing_time(old: Sequence[HeardWord], words: Sequence[str]) -> list[HeardWord]:
    """Another spelling of `old`, whose time is shared out evenly."""
    start, each = old[0].start, (old[-1].end - old[0].start) / max(len(words), 1)
    return [
        HeardWord(start + place * each, start + (place + 1) * each, word)
        for place, word in enumerate(words)
    ]


class CaptionWord(NamedTuple):
    """A word of the captions, and when it was said: an estimate, unless the recogniser heard it."""

    start: Seconds
    end: Seconds
    word: str
    typists: int  # how many typed it, or something in its place
    # As people write it. "$25" goes with "twenty", and leaves "" to "five" and "dollars".
    written: str | None = None
    confidence: float | None = None  # the recogniser's, where its word stands

    @property
    def shown(self) -> str:
        return self.word if self.written is None else self.written


def time_to_say(word: str) -> Seconds:
    """A guess from its length, at about 180 words a minute."""
    return 0.09 + 0.048 * min(len(word), 20)
