"""What a clip's audio says about its answers. It is costly to measure, so it can be stored."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from crowdscribe.text.tags import speech

EVIDENCE_VERSION = 3  # for cache keys: raise it whenever the same clip would measure differently


class Fit(NamedTuple):
    """How one word fits the sound, in the best-fitting text that has it."""

    per_frame: float  # its frames' score, against the best-fitting phones
    seconds: float


class Phrase(NamedTuple):
    """One wording of a doubtful stretch of slots."""

    start: int
    words: tuple[str, ...]  # a word or "" for each slot
    gain: float  # in log-likelihood, from putting it in the likeliest text


@dataclass(frozen=True, slots=True)
class Evidence:
    """Log-likelihoods are in nats. A text that cannot be aligned is left out."""

    fingerprint: str  # of the answers that it was measured for
    log_likelihoods: dict[str, float]  # of the answers and their ROVER, `as_heard`
    fits: list[dict[str, Fit]] = field(default_factory=list)  # by slot and word
    phrases: list[Phrase] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {
            "fingerprint": self.fingerprint,
            "log_likelihoods": self.log_likelihoods,
            "fits": [{word: list(fit) for word, fit in slot.items()} for slot in self.fits],
            "phrases": [[start, list(words), gain] for start, words, gain in self.phrases],
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        fits = [{word: Fit(*fit) for word, fit in slot.items()} for slot in data["fits"]]
        phrases = [Phrase(start, tuple(words), gain) for start, words, gain in data["phrases"]]
        return cls(data["fingerprint"], data["log_likelihoods"], fits, phrases)


def as_heard(row: Iterable[str]) -> str:
    """The key of a text's log-likelihood. Tags make no sound."""
    return " ".join(speech(row))


def fingerprint(answers: Iterable[Sequence[str]]) -> str:
    texts = "\n".join(sorted(map(" ".join, answers)))
    return hashlib.sha256(texts.encode()).hexdigest()[:16]


def current(evidence: Evidence | None, answers: Iterable[Sequence[str]]) -> Evidence | None:
    """`evidence`, unless it was measured for other answers."""
    return evidence if evidence and evidence.fingerprint == fingerprint(answers) else None
