"""The one shape in which answers reach every fusion method."""

from dataclasses import dataclass
from typing import NamedTuple

LEAST_CARE = 0.35  # below it, a person's word on a draft is not relied on


class Review(NamedTuple):
    """Marks an answer that began as the clip's draft. Its text is the whole draft, as mended."""

    care: float  # the share of planted errors that its worker is known to mend; 0 with none seen
    heard: frozenset[int] | None = None  # the draft's words that they were asked about, if not all
    guessing: float = 0  # the chance that they chose among rivals at random
    slips: float = 0  # the share of right words that they are known to change


@dataclass(frozen=True, slots=True)
class Answer:
    """What one worker typed for one clip. None means that it was not asked or is not known."""

    clip: str
    worker: str
    text: str
    speaker: str | None = None
    noise: bool | None = None
    difficulty: int | None = None  # 1 is very easy, 3 extremely difficult
    confidence: int | None = None  # 1 is not confident at all, 3 totally confident
    language: str | None = None
    work_seconds: float | None = None
    approval_rate: float | None = None  # 0 to 1
    review: Review | None = None  # None for an answer that was typed blind
