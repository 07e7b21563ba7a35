import numpy as np
import pytest

from benchmarks.fusion.training.examples import examples_of, train
from benchmarks.fusion.training.fitting import Lesson, Plan, first_weights, gradients
from crowdscribe.fusion.align.clips import align_clips
from crowdscribe.fusion.ranking.inputs import head_count_inputs
from crowdscribe.fusion.ranking.ranker import Ranker, forward, group_sums
from crowdscribe.fusion.workers.gold import right_candidates
from tests.fusion.crowds import simulated_crowd

GOLD, ANSWERS = simulated_crowd({"a": 0.2, "b": 0.2, "c": 0.2})
(BLOCK,) = align_clips(ANSWERS).blocks
INPUTS = head_count_inputs(BLOCK)
RIGHT = right_candidates(BLOCK, GOLD)
EXAMPLES = examples_of(BLOCK, INPUTS, RIGHT, dict.fromkeys(GOLD, 0), np.random.default_rng(0))


def test_the_gradient_is_that_of_the_loss():
    random = np.random.default_rng(0)
    batch, counts = EXAMPLES.batch, EXAMPLES.batch.candidate_counts
    weights = first_weights(batch, Plan((3, 3, 5, 4), 1), 1, random)
    weights = {name: one + random.normal(0, 0.05, one.shape) for name, one in weights.items()}

    def loss(changed):
        chances = forward(weights | changed, batch).chances
        none_is_right = group_sums(EXAMPLES.right * 1.0, counts) == 0
        of_none = (1 - group_sums(chances, counts))[none_is_right]
        return -np.log(chances[EXAMPLES.right]).sum() - np.log(of_none).sum()

    lesson = Lesson(batch, EXAMPLES.right * 1.0, np.ones(len(EXAMPLES.right)))
    for name, gradient in gradients(weights, lesson).items():
        step = random.normal(0, 1e-7, gradient.shape)
        change = loss({name: weights[name] + step}) - loss({name: weights[name] - step})
        assert change / 2 == pytest.approx((gradient * step).sum(), rel=1e-2), name


def test_training_learns_that_the_majority_is_right_and_the_weights_survive_saving(tmp_path):
    (ranker,) = train([EXAMPLES], Plan((4, 4, 16, 8), epochs=200, rate=0.01), [None])
    chances = ranker.chances(BLOCK, INPUTS)
    assert chances[BLOCK.tally() >= 2].mean() > 0.95
    ranker.save(tmp_path / "ranker.npz")
    assert (Ranker.load(tmp_path / "ranker.npz").chances(BLOCK, INPUTS) == chances).all()
