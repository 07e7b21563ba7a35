"""What a project's answers so far say about its workers and its words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.aligned import AlignedClips, align_clips
from crowdscribe.fusion.ballots import Ballots, Floats
from crowdscribe.fusion.consensus import Features
from crowdscribe.fusion.evidence import Evidence
from crowdscribe.fusion.reliability import Measured, with_none
from crowdscribe.fusion.skill import Jury, learn_error_rates


class WorkerRecord(NamedTuple):
    answers: int
    means: Features
    error_rate: float


@dataclass(frozen=True, slots=True)
class History:
    """`History()` knows nothing, and any history serves workers and clips that it has not seen."""

    workers: dict[str, WorkerRecord] = field(default_factory=dict)

    def skill(self, worker: str) -> float | None:
        """The estimated share of words that the worker gets right."""
        record = self.workers.get(worker)
        return record and 1 - record.error_rate

    def worker_means(self, ballots: Ballots) -> Floats:
        records = (self.workers.get(answer.worker) for answer in ballots.answers)
        return np.array([record.means if record else Features() for record in records], float)

    def to_json(self) -> dict[str, Any]:
        return {
            "workers": {
                name: [n, list(means), rate] for name, (n, means, rate) in self.workers.items()
            }
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            {
                name: WorkerRecord(n, Features(*means), rate)
                for name, (n, means, rate) in data.get("workers", {}).items()
            }
        )


def learn_history(
    answers: Iterable[Answer] | AlignedClips,
    language: str = "en",
    evidence: Mapping[str, Evidence] | None = None,
    gold: Mapping[str, str] | None = None,
) -> History:
    blocks = align_clips(answers, language).blocks
    if not blocks:
        return History()
    number_of: dict[str, int] = {}
    juries = [
        Jury(
            block,
            np.array([number_of.setdefault(one.worker, len(number_of)) for one in block.answers]),
            gold or {},
        )
        for block in blocks
    ]
    workers = np.concatenate([jury.workers for jury in juries])
    features = np.vstack([Measured.of(block, evidence or {}).features for block in blocks])
    totals = np.zeros((2, len(number_of), features.shape[1]))
    np.add.at(totals[0], workers, np.nan_to_num(features))
    np.add.at(totals[1], workers, ~np.isnan(features))
    with np.errstate(invalid="ignore"):
        means = map(Features._make, with_none(totals[0] / totals[1]))
    rates = learn_error_rates(juries, len(number_of))
    records = map(WorkerRecord, np.bincount(workers).tolist(), means, with_none(rates))
    return History(dict(zip(number_of, records, strict=True)))
