"""What a clip's audio says about its answers. It is costly to measure, so it can be stored."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from crowdscribe.formats.answer import Answer
from crowdscribe.text.languages import commonest_language
from crowdscribe.text.normalise import spoken_words


@dataclass(frozen=True, slots=True)
class Evidence:
    """Log-likelihoods are in nats. A text that cannot be aligned is left out."""

    fingerprint: str  # of the answers that it was measured for
    log_likelihoods: dict[str, float]  # of the answers and their ROVER, by words joined by spaces
    fits: list[dict[str, list[float]]] = field(default_factory=list)  # by slot and candidate

    def covers(self, answers: Sequence[Answer], language: str = "en") -> bool:
        """Whether these answers of one clip still say what they did when this was measured."""
        code = commonest_language((answer.language for answer in answers), language)
        return self.fingerprint == fingerprint(spoken_words(one.text, code) for one in answers)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(**data)


def fingerprint(answers: Iterable[Sequence[str]]) -> str:
    texts = "\n".join(sorted(map(" ".join, answers)))
    return hashlib.sha256(texts.encode()).hexdigest()[:16]


def current(evidence: Evidence | None, answers: Iterable[Sequence[str]]) -> Evidence | None:
    """`evidence`, unless it was measured for other answers."""
    return evidence if evidence and evidence.fingerprint == fingerprint(answers) else None
