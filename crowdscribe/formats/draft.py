"""The one shape in which a machine's transcript of a clip reaches fusion."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from crowdscribe.text.words import join_words


class DraftWord(NamedTuple):
    text: str  # as written, with its case and punctuation
    start: float | None = None  # in seconds, from the start of the clip
    end: float | None = None
    confidence: float | None = None  # the chance that it is right
    rivals: tuple[tuple[str, float], ...] = ()  # with their chances; "" is no word


@dataclass(frozen=True, slots=True)
class Draft:
    words: tuple[DraftWord, ...]
    confidence: float | None = None  # 1 less the WER that the machine expects
    missed: float | None = None  # how many words it expects to have left out

    @classmethod
    def of_text(cls, text: str, confidence: float | None = None) -> Self:
        return cls(tuple(map(DraftWord, text.split())), confidence)

    @property
    def text(self) -> str:
        return join_words(word.text for word in self.words)

    def to_json(self) -> dict[str, Any]:
        return {"words": self.words, "confidence": self.confidence, "missed": self.missed}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        words = (
            DraftWord(text, start, end, confidence, tuple(map(tuple, rivals)))
            for text, start, end, confidence, rivals in data["words"]
        )
        return cls(tuple(words), data["confidence"], data.get("missed"))
