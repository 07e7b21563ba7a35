import numpy as np
import pytest

from crowdscribe.fusion.align.clips import align_clips
from crowdscribe.fusion.ranking.chances import shipped_rankers
from crowdscribe.fusion.ranking.inputs import head_count_inputs
from crowdscribe.fusion.ranking.ranker import Ranker
from tests.fusion.crowds import simulated_crowd

GOLD, ANSWERS = simulated_crowd({"a": 0.2, "b": 0.2, "c": 0.2})
(BLOCK,) = align_clips(ANSWERS).blocks
INPUTS = head_count_inputs(BLOCK)


def by_hand(ranker, slot):
    """The network for one slot, a vote and a candidate at a time."""
    w, names = ranker.weights, ranker.features

    def row(columns, wanted, at):
        return np.array([columns[name][at] for name in wanted], float)

    def embedded(vote):
        answer = row(INPUTS.answers, names.answers, BLOCK.vote_answer[vote])
        voter = np.maximum(0, answer @ w["answer"] + w["answer_bias"]) @ w["voter"]
        return np.maximum(
            0, row(INPUTS.votes, names.votes, vote) @ w["vote"] + voter + w["vote_bias"]
        )

    candidates = np.flatnonzero(BLOCK.candidate_slot == slot)
    pooled = np.array(
        [sum(map(embedded, np.flatnonzero(BLOCK.vote_candidate == at))) for at in candidates]
    )
    own = np.array([row(INPUTS.candidates, names.candidates, at) for at in candidates])
    first = own @ w["candidate"] + pooled @ w["pooled"] + w["word_class"][0] + w["first_bias"]
    first = np.maximum(0, first)
    second = np.maximum(0, first @ w["second"] + first.sum(0) @ w["context"] + w["second_bias"])
    odds = np.exp(second @ w["score"] + pooled @ w["vote_score"])
    return odds / (1 + odds.sum())


def test_a_block_gets_the_chances_that_each_slot_would_get_alone():
    ranker = shipped_rankers().head_count
    chances = ranker.chances(BLOCK, INPUTS)
    for slot in range(40):
        assert chances[BLOCK.candidate_slot == slot] == pytest.approx(
            by_hand(ranker, slot), abs=1e-4
        )


def test_the_weights_survive_saving(tmp_path):
    ranker = shipped_rankers().head_count
    ranker.save(tmp_path / "ranker.npz")
    saved = Ranker.load(tmp_path / "ranker.npz")
    assert (saved.chances(BLOCK, INPUTS) == ranker.chances(BLOCK, INPUTS)).all()
