"""What a project's answers so far say about its workers, its words and its machine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from crowdscribe.fusion.align.ballots import Ballots, Floats, Indices, sums
from crowdscribe.fusion.consensus import Features
from crowdscribe.fusion.drafts.trust import Trust
from crowdscribe.fusion.ranking.word_counts import WordCounts
from crowdscribe.fusion.sound.evidence import Evidence
from crowdscribe.fusion.workers.habits import HABITS, answer_habits
from crowdscribe.fusion.workers.reliability import Measured, with_none
from crowdscribe.fusion.workers.skill import Jury, error_rate, learn_error_rates


class WorkerRecord(NamedTuple):
    answers: int
    means: Features
    habits: tuple[float, ...]  # each of `HABITS`, summed over the answers that could be compared


_VERSION = 1  # of what is stored: raise it whenever `HABITS` or the counts change
_NEWCOMER = WorkerRecord(0, Features(), (0.0,) * len(HABITS))


@dataclass(frozen=True, slots=True)
class History:
    """`History()` knows nothing, and any history serves workers and clips that it has not seen."""

    workers: dict[str, WorkerRecord] = field(default_factory=dict)
    words: WordCounts = field(default_factory=WordCounts)
    clips: frozenset[str] = frozenset()  # those counted, so that none vouches for itself
    with_drafts: "History | None" = None  # as it would be if the machine were a worker
    trust: Trust = field(default_factory=Trust)

    def skill(self, worker: str) -> float | None:
        """The estimated share of words that the worker gets right; None with nothing to go by."""
        compared, errors, *_ = self.workers.get(worker, _NEWCOMER).habits
        return 1 - float(error_rate(np.array(errors), np.array(compared))) if compared else None

    def worker_means(self, ballots: Ballots) -> Floats:
        records, numbers = self._records(ballots)
        return np.array([record.means for record in records], float)[numbers]

    def worker_habits(self, ballots: Ballots) -> Floats:
        records, numbers = self._records(ballots)
        return np.array([record.habits for record in records])[numbers]

    def _records(self, ballots: Ballots) -> tuple[list[WorkerRecord], Indices]:
        number_of: dict[str, int] = {}
        numbers = _numbered_workers(ballots, number_of)
        return [self.workers.get(worker, _NEWCOMER) for worker in number_of], numbers

    def to_json(self) -> dict[str, Any]:
        return {
            "version": _VERSION,
            "workers": {
                name: [record.answers, list(record.means), list(record.habits)]
                for name, record in self.workers.items()
            },
            "typed": self.words.typed,
            "chosen": self.words.chosen,
            "clips": sorted(self.clips),
            "with_drafts": self.with_drafts and self.with_drafts.to_json(),
            "trust": list(self.trust),
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """What another version stored is the empty history, until it is learned again."""
        if data.get("version") != _VERSION:
            return cls()
        workers = {
            name: WorkerRecord(answers, Features(*means), tuple(habits))
            for name, (answers, means, habits) in data["workers"].items()
        }
        words = WordCounts(data["typed"], data["chosen"])
        with_drafts = cls.from_json(data["with_drafts"]) if data.get("with_drafts") else None
        trust = Trust(*data.get("trust", ()))
        return cls(workers, words, frozenset(data["clips"]), with_drafts, trust)


def learn_workers(
    blocks: Sequence[Ballots], evidence: Mapping[str, Evidence], gold: Mapping[str, str]
) -> History:
    if not blocks:
        return History()
    number_of: dict[str, int] = {}
    juries = [Jury(block, _numbered_workers(block, number_of), gold) for block in blocks]
    rates = learn_error_rates(juries, len(number_of))
    features, habits, winners = [], [], []
    for jury in juries:
        chances = jury.chances(rates)
        features.append(Measured.of(jury.ballots, evidence).features)
        habits.append(answer_habits(jury.ballots, chances) * jury.counted[:, None])
        winners.append(jury.ballots.winners(chances))
    workers = np.concatenate([jury.workers for jury in juries])

    def by_worker(rows: Floats) -> Floats:
        return np.column_stack([sums(workers, column, len(number_of)) for column in rows.T])

    known = np.vstack(features)
    with np.errstate(invalid="ignore"):
        means = by_worker(np.nan_to_num(known)) / by_worker(np.isfinite(known) * 1.0)
    records = map(
        WorkerRecord,
        np.bincount(workers).tolist(),
        map(Features._make, with_none(means)),
        map(tuple, with_none(by_worker(np.vstack(habits)))),
    )
    return History(
        dict(zip(number_of, records, strict=True)),
        WordCounts.of(zip(blocks, winners, strict=True)),
        frozenset(clip.name for block in blocks for clip in block.clips),
    )


def _numbered_workers(ballots: Ballots, number_of: dict[str, int]) -> Indices:
    """Each answer's worker's number. New workers are added to `number_of`."""
    return np.array([number_of.setdefault(one.worker, len(number_of)) for one in ballots.answers])
