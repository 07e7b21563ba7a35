"""The paper's scores, against figures worked out by hand."""

import pytest

from crowdscribe import Answer, fuse

ANSWERS = [
    Answer("x", "ana", "one two three four", noise=False, difficulty=2, approval_rate=0.9),
    Answer("x", "ben", "one two three four"),
    Answer("x", "cho", "one two tree", confidence=1),
    Answer("y", "ana", "five six", noise=True),
    Answer("y", "cho", "five six", confidence=3),
]


@pytest.fixture(scope="module")
def scores():
    consensus = fuse(ANSWERS, method="weighted", beta=0.25)["x"]
    return dict(zip(consensus.workers, consensus.scores, strict=True))


def test_questions_are_the_mean_of_an_answers_own_features_and_its_workers(scores):
    own, worker_means = [1, 1 / 3, 0.9], [0.5, 1 / 3, 0.9]
    assert scores["ana"].questions == pytest.approx(sum(own + worker_means) / 6, abs=1e-5)


def test_reliability_mixes_questions_with_agreement(scores):
    cho = scores["cho"]
    assert (cho.rover_wer, cho.questions, cho.unsupervised) == (0.5, 0.25, (0.5 + 0.75) / 2)
    assert cho.reliability == pytest.approx(0.25 * 0.25 + 0.75 * 0.625)


def test_what_is_missing_is_left_out_and_shown_as_missing(scores):
    ben = scores["ben"]
    assert (ben.questions, ben.alignment_ratio, ben.own.alignment) == (None, None, None)
    assert ben.reliability == 1
