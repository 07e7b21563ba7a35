import doctest
from pathlib import Path

import pytest

from crowdscribe.fusion.align import word_network
from crowdscribe.text import normalise

PAGE = Path(__file__).parents[2] / "docs" / "python.md"


def test_the_examples_of_the_python_api_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert result.attempted > 10
    assert not result.failed


@pytest.mark.parametrize("module", [word_network, normalise])
def test_a_modules_example_runs(module):
    assert doctest.testmod(module) == (0, 1)
