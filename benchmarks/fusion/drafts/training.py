"""Train the draft ranker.

    python -m benchmarks.fusion.drafts.training CORPORA WORK

One is trained without the held-out speakers and machine, into WORK, for the benchmark to report on.
The one that ships is trained on everything.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.fusion.drafts.material import HELD_OUT_SPEAKERS
from benchmarks.fusion.drafts.projects import Project, projects, speaker_of
from benchmarks.fusion.training.examples import Examples, examples_of, train
from benchmarks.fusion.training.fitting import Plan
from benchmarks.fusion.training.projects import simulated_spam
from crowdscribe.formats.draft import Draft
from crowdscribe.fusion.align.ballots import Ballots
from crowdscribe.fusion.align.clips import align_clips, in_blocks
from crowdscribe.fusion.drafts.chances import DraftedBlock
from crowdscribe.fusion.drafts.drafted import Drafted
from crowdscribe.fusion.drafts.trust import Trust
from crowdscribe.fusion.learning import by_gold, learn_people
from crowdscribe.fusion.ranking.chances import WEIGHTS, shipped_rankers
from crowdscribe.fusion.ranking.ranker import Ranker
from crowdscribe.fusion.workers.gold import right_candidates
from crowdscribe.text.metrics.error_rates import compare
from crowdscribe.text.normalise import spoken_words
from testkit.crowd_data import DEV_SPLITS, CrowdSet, read_set, sampled_answers

PLAN = Plan((8, 16, 48, 24), epochs=4, rate=6e-3, decay=0.3, members=3)
# The mode, and the answers a clip; None is anything from 1 to 7.
DRAWS = (
    *(("audio", 1), ("text", None), ("audio", None), ("text", 1), ("audio", 3), ("text", 7)),
    *(("word confidences", None), ("clip confidence", 2), ("text", 2), ("audio", 7)),
    *(("word confidences", 1), ("audio", 2)),
)
_CLIPS_SEEN = (0, 8, 30, 100, 10_000, 10_000)  # by the project's history
_CLIPS_OF_A_SOURCE = 5000  # over all its draws, at most
# Last among the features, these let the ranker learn how a stand-in differs from a machine.
_MARKS = ("stand_in", "own_stand_in")
_TRUST_NOISE = 0.25  # of its log: in use it is an estimate


def drawn_examples(
    project: Project, fold_of: Callable[[str], int], seed: int
) -> Iterator[Examples]:
    random = Random(f"{project.name} {seed}")
    mode, count = DRAWS[seed % len(DRAWS)]
    drafts = project.given(mode).drafts
    if "confidence" in mode:
        power = 4 ** random.uniform(-1, 1)
        drafts = {clip: _miscalibrated(one.draft, power) for clip, one in drafts.items()}
    answers = sampled_answers(project.answers, count, random.randrange(1, 10**9))
    if count != 1 and random.random() < 0.12:
        answers += simulated_spam(answers, random)
    aligned = align_clips(answers, "en", drafts)
    clips = list(aligned.clips)
    seen = random.sample(clips, min(len(clips), random.choice(_CLIPS_SEEN)))
    history = learn_people(in_blocks(seen), {}, {})
    generator = np.random.default_rng(random.randrange(10**9))
    for ballots in aligned.blocks:
        right = right_candidates(ballots, project.gold)
        facts = by_gold(DraftedBlock(ballots, history, {}, shipped_rankers()), project.gold)
        if random.random() < 0.2:  # The same words, with no lexicon to know them by.
            ballots = Ballots([replace(clip, language="nl") for clip in ballots.clips])
        block = DraftedBlock(ballots, history, {}, shipped_rankers())
        trust = Trust(*_sampled_trust(facts, generator)[ballots.candidate_clip].T)
        folds = {clip.name: fold_of(clip.name) for clip in ballots.clips}
        inputs = block.inputs(trust)
        marks = np.full(len(right), project.name in DEV_SPLITS)
        inputs.candidates.update(
            zip(_MARKS, (marks, marks * inputs.candidates["is_draft"]), strict=True)
        )
        yield examples_of(ballots, inputs, right, folds, generator)


def _miscalibrated(draft: Draft, power: float) -> Drafted:
    """Other recognisers' confidences are seldom honest."""
    words = (
        word._replace(confidence=word.confidence and word.confidence**power) for word in draft.words
    )
    return Drafted(Draft(tuple(words), draft.confidence and draft.confidence**power))


def _sampled_trust(facts: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """For each clip, what some number of the others would show."""
    rows = []
    for clip in range(len(facts)):
        others = generator.integers(len(facts), size=int(2 ** generator.uniform(-2, 11)))
        rows.append(facts[others[others != clip]].sum(axis=0))
    noise = np.exp(generator.normal(0, _TRUST_NOISE, (len(rows), 2)))
    trusts = np.array(rows)
    trusts[:, [Trust._fields.index("errors"), Trust._fields.index("crowd_errors")]] *= noise
    return trusts


def stand_in(crowd: CrowdSet, best_of: int, random: Random) -> Project:
    """No machine has heard the dev splits, whose speech is harder. A good answer plays its part."""
    by_clip: dict[str, list] = {}
    for answer in sampled_answers(crowd.answers, 7, random.randrange(1, 10**9)):
        by_clip.setdefault(answer.clip, []).append(answer)
    drafts, answers = {}, []
    for clip in random.sample(sorted(by_clip), len(by_clip) // 2):
        own, gold = by_clip[clip], crowd.gold[clip].split()
        best = min(own[:best_of], key=lambda one: compare(gold, spoken_words(one.text)).errors)
        drafts[clip] = Drafted(Draft.of_text(best.text))
        answers += (answer for answer in own if answer is not best)
    return Project(crowd.name, drafts, answers, crowd.gold)


def all_examples(corpora: Path, work: Path, fold_of: Callable[[str], int]) -> Iterator[Examples]:
    for project in projects(corpora, work).values():
        for seed in range(min(len(DRAWS), _CLIPS_OF_A_SOURCE // len(project.drafts) + 1)):
            yield from drawn_examples(project, fold_of, seed)
    for name in DEV_SPLITS:
        for seed, best_of in ((1, 3), (3, 4), (5, 2)):
            project = stand_in(read_set(corpora, name), best_of, Random(seed))
            yield from drawn_examples(project, lambda _: 0, seed)


def for_machines(ranker: Ranker) -> Ranker:
    """With the marks at 0."""
    kept = ranker.features.candidates[: -len(_MARKS)]
    weights = ranker.weights | {"candidate": ranker.weights["candidate"][: len(kept)]}
    return Ranker(ranker.features._replace(candidates=kept), weights)


if __name__ == "__main__":
    work = Path(sys.argv[2])
    examples = all_examples(Path(sys.argv[1]), work, lambda c: speaker_of(c) in HELD_OUT_SPEAKERS)
    held_out, whole = map(for_machines, train(list(examples), PLAN, [True, None]))
    held_out.save(work / "draft.npz")
    whole.save(WEIGHTS / "draft.npz")
