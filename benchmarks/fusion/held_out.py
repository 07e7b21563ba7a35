"""Rankers that judge each clip with weights which never saw it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from crowdscribe.fusion.align.ballots import Ballots, Floats
from crowdscribe.fusion.ranking.chances import Rankers, shipped_rankers
from crowdscribe.fusion.ranking.ranker import Inputs, Ranker
from testkit.crowd_data import DEV_SPLITS, CrowdSet


@dataclass(frozen=True)
class HeldOut:
    """Stands in for a `Ranker`."""

    without_fold: Sequence[Ranker]
    fold_of_clip: Mapping[str, int]

    def chances(self, ballots: Ballots, inputs: Inputs) -> Floats:
        folds = np.array([self.fold_of_clip[clip.name] for clip in ballots.clips])
        chances = np.zeros(len(ballots.candidate_clip))
        for fold in np.unique(folds):
            own = folds[ballots.candidate_clip] == fold
            chances[own] = self.without_fold[fold].chances(ballots, inputs)[own]
        return chances


def held_out_rankers(crowd: CrowdSet, work: Path) -> Rankers:
    """The shipped ones, but for those that were trained on this set."""
    by_text = {"head_count", "any_language", "english"}
    trained_on_it = by_text if crowd.name in DEV_SPLITS else {"sound"}
    folds = sorted(set(crowd.folds.values()))
    stand_ins = {
        name: HeldOut(
            [Ranker.load(work / f"without-{fold}" / f"{name}.npz") for fold in folds],
            crowd.folds,
        )
        for name in trained_on_it
    }
    return replace(shipped_rankers(), **stand_ins)
