"""The values that pass between typists, the recogniser and the captions.

Times are seconds since the event began.
"""

from collections.abc import Sequence
from typing import NamedTuple

from crowdscribe.speech.arrays import Seconds


class TypedWord(NamedTuple):
    worker: str
    time: Seconds  # when its last key was pressed
    word: str


class HeardWord(NamedTuple):
    start: Seconds
    end: Seconds
    word: str
    # Once it is settled, the probabilities of the words that fit its time, itself among them.
    rivals: dict[str, float] | None = None


def sharing_time(old: Sequence[HeardWord], words: Sequence[str]) -> list[HeardWord]:
    """Another spelling of `old`, whose time is shared out evenly."""
    start, each = old[0].start, (old[-1].end - old[0].start) / max(len(words), 1)
    return [
        HeardWord(start + place * each, start + (place + 1) * each, word)
        for place, word in enumerate(words)
    ]


class Hearing(NamedTuple):
    """The recogniser's news. `tentative` follows all that is settled, and replaces the last."""

    settled: list[HeardWord]
    tentative: list[HeardWord]
    settled_until: Seconds
    heard_until: Seconds


class CaptionWord(NamedTuple):
    """A word of the captions, and when it was said: an estimate, unless the recogniser heard it."""

    start: Seconds
    end: Seconds
    word: str
    typists: int  # how many typed it, or something in its place


def time_to_say(word: str) -> Seconds:
    """A guess from its length, at about 180 words a minute."""
    return 0.09 + 0.048 * min(len(word), 20)
