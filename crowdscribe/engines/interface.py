"""What every engine offers."""

from typing import NamedTuple

from crowdscribe.audio.samples import Seconds


class HeardWord(NamedTuple):
    start: Seconds
    end: Seconds
    word: str
    # Once it is settled, the probabilities of the words that fit its time, itself among them.
    rivals: dict[str, float] | None = None


class Hearing(NamedTuple):
    """The recogniser's news. `tentative` follows all that is settled, and replaces the last."""

    settled: list[HeardWord]
    tentative: list[HeardWord]
    settled_until: Seconds
    heard_until: Seconds
