"""On the LibriSpeech clips, which no text ranker was trained on."""

import pytest

from crowdscribe.fusion.align.clips import align_clips
from crowdscribe.fusion.learning import learn_history
from crowdscribe.fusion.methods import verdicts
from crowdscribe.fusion.pipeline import Pipeline
from crowdscribe.fusion.settings import METHODS, Settings
from testkit.calibration import calibration
from testkit.crowd_data import read_set

CROWD_KIT = {7: 7.23, 3: 11.45}  # version 1.4.2's ROVER, as benchmarks.fusion measures it


@pytest.fixture(scope="module")
def crowd(real_data):
    return read_set(real_data, "librispeech")


def mean_wer(crowd, found):
    return crowd.mean_wer({clip: text for verdict in found for clip, text in verdict.texts()})


@pytest.mark.parametrize("count", [7, 3])
def test_each_method_is_as_accurate_and_as_well_calibrated_as_promised(crowd, count):
    aligned = align_clips(crowd.first(count))
    history = learn_history(aligned)
    wers = {}
    for method in METHODS:
        found = list(verdicts(aligned, Settings(method), history, {}))
        wers[method] = mean_wer(crowd, found)
        figures = calibration(found, crowd.gold)
        assert max(figures.word_error, figures.clip_error) <= 0.02, method
    assert wers["best"] <= 0.83 * CROWD_KIT[count]
    assert max(wers["weighted"], wers["astar"]) < min(wers["rover"], CROWD_KIT[count])


def test_half_the_answers_do_as_well_as_crowd_kit_with_all(crowd):
    found = list(Pipeline(crowd.answers, Settings(), budget=3.5).verdicts())
    assert sum(len(verdict.ballots.answers) for verdict in found) <= 3.5 * len(crowd.gold)
    assert mean_wer(crowd, found) <= CROWD_KIT[7]
