"""What fusion says about a clip."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

from crowdscribe.text.tags import is_gap, is_tag

_VERSION = 1  # of what is stored, so that a later release knows what it is reading


class Features(NamedTuple):
    """The reliability paper's features, each from 0 (worst) to 1, or None where it is missing."""

    noise: float | None = None
    difficulty: float | None = None
    confidence: float | None = None
    approval_rate: float | None = None
    alignment: float | None = None  # a1, rescaled
    agreement: float | None = None  # 1 - a2, and at least 0


class Scores(NamedTuple):
    """One answer's scores, as section 4 of the reliability paper has them."""

    own: Features
    worker_mean: Features
    alignment_ratio: float | None  # a1: ROVER's log-likelihood over the answer's
    rover_wer: float  # a2, as a fraction
    questions: float | None  # a_q
    unsupervised: float  # a_u
    reliability: float  # a


class Word(NamedTuple):
    text: str
    confidence: float  # the chance that it is right


class Slot(NamedTuple):
    """One column of the aligned answers. None stands for no word."""

    words: tuple[str | None, ...]  # one for each of the consensus's workers
    winner: str | None
    confidence: float
    rivals: tuple[tuple[str | None, float], ...]  # with their chances, the likeliest first
    drafted: str | None = None


@dataclass(frozen=True, slots=True)
class Consensus:
    text: str  # the spoken form
    readable: str  # with the case and punctuation that were typed or drafted
    confidence: float  # 1 - expected_wer
    used: int  # people's answers
    expected_errors: float  # words
    gain: float  # by how much one more answer is expected to lower the WER, as a fraction
    language: str
    workers: tuple[str, ...]
    scores: tuple[Scores, ...]  # one for each worker
    slots: tuple[Slot, ...]
    draft_errors: float | None = None  # those that the draft is believed to have, if there is one
    doubtful: bool = False  # the draft and the people disagree on a negation or a number
    checked: bool = True  # by a blind answer, or by a reviewer who is known to take care

    @property
    def words(self) -> list[Word]:
        """Those of `text`, so no tags."""
        won = (Word(slot.winner, slot.confidence) for slot in self.slots if slot.winner)
        return [word for word in won if not is_tag(word.text)]

    @property
    def has_gap(self) -> bool:
        """Something was said that the text lacks."""
        return any(is_gap(slot.winner) for slot in self.slots)

    @property
    def expected_wer(self) -> float:
        """A fraction, at most 1."""
        return 1 - self.confidence

    def to_json(self) -> dict[str, Any]:
        """Scores and slots are stored by position, which halves their size."""
        return {"version": _VERSION} | {one.name: getattr(self, one.name) for one in fields(self)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        nested = {
            "workers": tuple(data["workers"]),
            "scores": tuple(
                Scores(Features(*own), Features(*mean), *rest)
                for own, mean, *rest in data["scores"]
            ),
            "slots": tuple(
                Slot(tuple(words), winner, confidence, tuple(map(tuple, rivals)), *rest)
                for words, winner, confidence, rivals, *rest in data["slots"]
            ),
        }
        return cls(**{one.name: data[one.name] for one in fields(cls) if one.name in data} | nested)
