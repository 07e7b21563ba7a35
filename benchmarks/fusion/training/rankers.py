"""Train the rankers that ship in crowdscribe/fusion/ranking/weights, but for the draft ranker.

    python -m benchmarks.fusion.training.rankers CORPORA WORK

The text rankers learn from CrowdSpeech's two dev splits, and the sound ranker from the LibriSpeech
clips. Each is also trained once without each fold, into WORK, for `benchmarks.fusion` to report on.
A run that is stopped goes on where it was; empty WORK to start afresh.
"""

import argparse
import shutil
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.fusion.training.evidence import measure_draws
from benchmarks.fusion.training.examples import Examples, examples_of, train
from benchmarks.fusion.training.fitting import Plan
from benchmarks.fusion.training.projects import SHAPES, drawn_blocks
from crowdscribe.fusion.align.ballots import Ballots
from crowdscribe.fusion.align.clips import align_clips
from crowdscribe.fusion.learning import learn_history
from crowdscribe.fusion.ranking.chances import WEIGHTS
from crowdscribe.fusion.ranking.english import English
from crowdscribe.fusion.ranking.inputs import head_count_inputs, text_inputs
from crowdscribe.fusion.ranking.ranker import Inputs, Ranker
from crowdscribe.fusion.sound.inputs import heard_clips, sound_inputs
from crowdscribe.fusion.workers.gold import right_candidates
from crowdscribe.fusion.workers.history import History
from testkit.crowd_data import DEV_SPLITS, CrowdSet, read_set, sampled_answers

_DRAWS_OF_EACH_SHAPE = 2  # Fresh draws overfit less than further epochs do.
PLANS = {
    "head_count": Plan((8, 8, 24, 16), epochs=1, rate=8e-3),
    "any_language": Plan((24, 24, 64, 32), epochs=2, rate=8e-3),
    "english": Plan((24, 24, 64, 32), epochs=2, rate=8e-3),
    "sound": Plan((8, 8, 48, 24), epochs=8, rate=6e-3, decay=0.3),
}


def text_examples(sets: list[CrowdSet]) -> Callable[[str], Iterator[Examples]]:
    blocks = [
        (block, history, right_candidates(block, crowd.gold), crowd)
        for crowd in sets
        for seed, shape in enumerate(SHAPES * _DRAWS_OF_EACH_SHAPE, 1)
        for block, history in drawn_blocks(crowd, shape, seed)
    ]

    def inputs(name: str, block: Ballots, history: History) -> Inputs:
        if name == "head_count":
            return head_count_inputs(block)
        return text_inputs(block, history, English(block) if name == "english" else None)

    def examples(name: str) -> Iterator[Examples]:
        random = np.random.default_rng(0)
        for block, history, right, crowd in blocks:
            yield examples_of(block, inputs(name, block, history), right, crowd.folds, random)

    return examples


def sound_examples(crowd: CrowdSet, work: Path) -> Iterator[Examples]:
    """The text rankers have not seen these clips, so their chances err as they will in use."""
    random = np.random.default_rng(0)
    english = Ranker.load(work / "all" / "english.npz")
    for draw, evidence in measure_draws(crowd, work).items():
        aligned = align_clips(sampled_answers(crowd.answers, draw.count, draw.seed))
        history = learn_history(aligned)
        for block in aligned.blocks:
            text = text_inputs(block, history, English(block))
            chances = english.chances(block, text)
            inputs = sound_inputs(block, heard_clips(block, evidence), text, chances)
            right = right_candidates(block, crowd.gold)
            yield examples_of(block, inputs, right, crowd.folds, random)


def train_missing(corpora: Path, work: Path) -> None:
    written = [read_set(corpora, name) for name in DEV_SPLITS]
    recorded = read_set(corpora, "librispeech")
    from_text = cache(lambda: text_examples(written))
    for name, plan in PLANS.items():
        folds = sorted(set((recorded if name == "sound" else written[0]).folds.values()))
        paths = {fold: work / f"without-{fold}" / f"{name}.npz" for fold in folds}
        paths = {None: work / "all" / f"{name}.npz", **paths}
        if missing := {fold: path for fold, path in paths.items() if not path.exists()}:
            examples = sound_examples(recorded, work) if name == "sound" else from_text()(name)
            for fold, ranker in zip(missing, train(list(examples), plan, missing), strict=True):
                missing[fold].parent.mkdir(parents=True, exist_ok=True)
                ranker.save(missing[fold])
                print(missing[fold], flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    train_missing(arguments.corpora, arguments.work)
    shutil.copytree(arguments.work / "all", WEIGHTS, dirs_exist_ok=True)
