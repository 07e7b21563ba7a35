"""The first release named a model by a list, in its rows, its jobs and its frozen experiments."""

import pytest

from tests.stack.test_stored_data import VERSIONS, unpacked


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return unpacked(VERSIONS[0], tmp_path_factory.mktemp("first"))


def test_the_web_process_loads_no_compiler_and_no_decoder(site):
    assert site.call("tests.stack.speech_models:web_process") == []


def test_its_jobs_still_run_and_its_experiment_repeats_from_what_was_cached(site):
    original, again, kinds = site.call("tests.stack.speech_models:repeated")
    assert again == original
    assert "adaptation.train" in kinds and "adaptation.accumulate_chunk" not in kinds
    stored, rerun = site.call("tests.stack.speech_models:resumed")
    assert len(stored) >= 3 and rerun == stored
