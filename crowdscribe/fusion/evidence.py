"""What a clip's audio says about its answers. It is costly to measure, so it can be stored."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from crowdscribe.formats.answer import Answer
from crowdscribe.text.languages import commonest_language
from crowdscribe.text.normalise import spoken_words

EVIDENCE_VERSION = 1  # for cache keys: raise it whenever the same clip would measure differently


class Fit(NamedTuple):
    """How one candidate fits the sound. None is what could not be aligned."""

    gain: float | None  # in log-likelihood, from putting it in plain ROVER's text
    phrase_gain: float | None  # the same, with the neighbours that someone typed and that fit best
    per_frame: float | None  # its own frames' score, against the best-fitting phones
    seconds: float | None


@dataclass(frozen=True, slots=True)
class Evidence:
    """Log-likelihoods are in nats. A text that cannot be aligned is left out."""

    fingerprint: str  # of the answers that it was measured for
    log_likelihoods: dict[str, float]  # of the answers and their ROVER, by words joined by spaces
    fits: list[dict[str, Fit]] = field(default_factory=list)  # by slot and candidate

    def covers(self, answers: Sequence[Answer], language: str = "en") -> bool:
        """Whether these answers of one clip still say what they did when this was measured."""
        code = commonest_language((answer.language for answer in answers), language)
        return self.fingerprint == fingerprint(spoken_words(one.text, code) for one in answers)

    def to_json(self) -> dict[str, Any]:
        fits = [{word: list(fit) for word, fit in slot.items()} for slot in self.fits]
        return {
            "fingerprint": self.fingerprint,
            "log_likelihoods": self.log_likelihoods,
            "fits": fits,
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        fits = [{word: Fit(*fit) for word, fit in slot.items()} for slot in data["fits"]]
        return cls(data["fingerprint"], data["log_likelihoods"], fits)


def fingerprint(answers: Iterable[Sequence[str]]) -> str:
    texts = "\n".join(sorted(map(" ".join, answers)))
    return hashlib.sha256(texts.encode()).hexdigest()[:16]


def current(evidence: Evidence | None, answers: Iterable[Sequence[str]]) -> Evidence | None:
    """`evidence`, unless it was measured for other answers."""
    return evidence if evidence and evidence.fingerprint == fingerprint(answers) else None
