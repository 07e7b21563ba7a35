"""Fusion with drafts, on speakers and a machine that its ranker and calibrations never saw.

    python -m benchmarks.fusion.drafts CORPORA WORK [PART...]

WORK needs the drafts of `material`, and the ranker of `training`.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.fusion.drafts.material import (
    HELD_OUT_SPEAKERS,
    SOURCES,
    drafted_of,
    is_held_out,
    records,
)
from benchmarks.fusion.drafts.projects import PUBLISHED, Project, projects
from benchmarks.fusion.drafts.scoring import crowd_wer, fused, machine_wer, outcome
from crowdscribe.fusion.drafts.audit import estimate_wer
from crowdscribe.fusion.ranking.chances import Rankers, shipped_rankers
from crowdscribe.fusion.ranking.ranker import Ranker
from testkit.crowd_data import sampled_answers

Rows = Iterator[list[str]]

_COUNTS = (1, 3, 7)
_NEAR_TEN = ("tiny-clean", "parakeet-murmur", "base-clean")
_AUDITED = (PUBLISHED, "parakeet-clean", "tiny-clean", "parakeet-babble")
_AUDITS, _AUDIT_CLIPS, _AUDIT_ANSWERS = 20, 30, 2  # as the site starts


@dataclass
class Bench:
    corpora: Path
    work: Path

    @cached_property
    def rankers(self) -> Rankers:
        return replace(shipped_rankers(), draft=Ranker.load(self.work / "draft.npz"))

    @cached_property
    def projects(self) -> dict[str, Project]:
        everything = projects(self.corpora, self.work)
        return {name: one.of_speakers(HELD_OUT_SPEAKERS) for name, one in everything.items()}

    def accuracy(self) -> Rows:
        yield [
            "Drafts",
            "Clips",
            "Answers",
            "Machine",
            "Crowd",
            "As a worker",
            "Text",
            "Audio",
            "ECE",
        ]
        for name, project in self.projects.items():
            for count in _COUNTS:
                answers = sampled_answers(project.answers, count, 0)
                peers = (crowd_wer(project, answers, as_worker) for as_worker in (False, True))
                text, audio = (
                    outcome(project.gold, fused(project.given(mode), answers, self.rankers))
                    for mode in ("text", "audio")
                )
                wers = (f"{wer:.2f}" for wer in (machine_wer(project), *peers, text.wer, audio.wer))
                errors = f"{text.calibration_error:.3f}, {audio.calibration_error:.3f}"
                yield [name, str(len(project.drafts)), str(count), *wers, errors]

    def budget(self) -> Rows:
        budgets = (0.25, 0.5, 1, 1.5)
        yield ["Drafts", "Given as", "Machine", *map(str, budgets), "As a worker, with 2"]
        cases = [(name, "text") for name in _NEAR_TEN] + [("tiny-clean", "audio")]
        for name, mode in [*cases, ("parakeet-babble", "audio")]:
            project = self.projects[name].given(mode)
            bought = (fused(project, project.answers, self.rankers, each) for each in budgets)
            wers = [outcome(project.gold, one).wer for one in bought]
            peer = crowd_wer(project, sampled_answers(project.answers, 2, 0), draft_as_worker=True)
            yield [name, mode, *(f"{wer:.2f}" for wer in (machine_wer(project), *wers, peer))]

    def alone(self) -> Rows:
        yield ["Drafts", "Clips", "WER", "Expected", "ECE"]
        for source in SOURCES:
            made = records(self.corpora, self.work, source)
            own = [(clip, record) for clip, record in made if is_held_out(source, clip)]
            drafts = {clip.name: drafted_of(source, record) for clip, record in own}
            gold = {clip.name: " ".join(clip.gold) for clip, _ in own}
            consensuses = fused(Project(str(source), drafts, [], gold), [], self.rankers)
            errors = sum(one.expected_errors for one in consensuses.values())
            expected = 100 * errors / sum(len(clip.gold) for clip, _ in own)
            wer, error = outcome(gold, consensuses)
            yield [str(source), str(len(own)), f"{wer:.1f}", f"{expected:.1f}", f"{error:.3f}"]

    def audit(self) -> Rows:
        yield ["Drafts", "Given as", "True", "Estimate", "Interval", "Covered", "Disagreement"]
        for name in _AUDITED:
            for mode in ("audio", "text")[name == PUBLISHED :]:
                project = self.projects[name].given(mode)
                found = np.array([self._audited(project, Random(seed)) for seed in range(_AUDITS)])
                true, (wer, low, high, naive) = machine_wer(project), found.mean(axis=0)
                covered = ((found[:, 1] <= true) & (true <= found[:, 2])).sum()
                figures = f"{true:.1f}", f"{wer:.1f}", f"{low:.1f} to {high:.1f}"
                yield [name, mode, *figures, f"{covered} of {_AUDITS}", f"{naive:.1f}"]

    def _audited(self, project: Project, random: Random) -> list[float]:
        """The estimate and its interval, and the WER against the people's own consensus."""
        sample = project.of_clips(random.sample(sorted(project.drafts), _AUDIT_CLIPS))
        answers = sampled_answers(sample.answers, _AUDIT_ANSWERS, random.randrange(1, 10**9))
        consensuses = fused(project, answers, self.rankers)
        counts = {clip: (one.draft_errors, len(one.words)) for clip, one in consensuses.items()}
        checked = [counts.pop(clip) for clip in sample.drafts]
        text_alone = any(one.draft.confidence is None for one in sample.drafts.values())
        estimate = estimate_wer(checked, counts.values(), text_alone)
        blind = fused(replace(sample, drafts={}), answers, self.rankers)
        naive = machine_wer(replace(sample, gold={clip: one.text for clip, one in blind.items()}))
        return [*(100 * share for share in estimate), naive]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="*", default=["accuracy", "budget", "alone", "audit"])
    arguments = parser.parse_args()
    bench = Bench(arguments.corpora, arguments.work)
    for part in arguments.parts:
        for row in getattr(bench, part)():
            print("|", " | ".join(row), "|", flush=True)
        print()
