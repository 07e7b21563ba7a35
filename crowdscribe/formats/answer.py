"""The one shape in which answers reach every fusion method."""

from dataclasses import dataclass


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
