"""The choices that a user has about captions."""

from dataclasses import dataclass
from enum import StrEnum

from crowdscribe.audio.samples import Seconds
from crowdscribe.errors import InputError
from crowdscribe.text.languages import checked_language

SHORTEST_CHUNK, LONGEST_CHUNK = 1, 600


class Method(StrEnum):
    BEST = "best"
    ASTAR = "astar"
    ASTAR_LM = "astar-lm"


@dataclass(frozen=True, slots=True)
class CaptionSettings:
    """None leaves a choice to the method."""

    method: Method = Method.BEST
    language: str = "en"
    # `best` has no chunks, and fixes a word this long after it is said.
    chunk: Seconds | None = None
    min_votes: int | None = None
    heuristic_weight: float = 2.5  # of the A* methods, as is the beam
    beam_seconds: Seconds = 20
    neural: bool = False  # Such a recogniser leads `best`, where Sphinx is one voice of many.
    terms: tuple[str, ...] = ()  # a glossary's

    def __post_init__(self) -> None:
        object.__setattr__(self, "language", checked_language(self.language))
        if self.chunk is not None and not SHORTEST_CHUNK <= self.chunk <= LONGEST_CHUNK:
            raise InputError(f"a chunk must last from {SHORTEST_CHUNK} to {LONGEST_CHUNK} seconds")
