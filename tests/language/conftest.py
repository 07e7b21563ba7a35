from itertools import product
from pathlib import Path

import numpy as np
import pocketsphinx
import pytest

from crowdscribe.engines.sphinx.pronunciation.lexicon import load_lexicon
from crowdscribe.text.ngrams.trigrams import UNKNOWN


@pytest.fixture(scope="session")
def bundled():
    return Path(pocketsphinx.get_model_path("en-us"))


@pytest.fixture(scope="session")
def english(bundled):
    return load_lexicon(bundled / "cmudict-en-us.dict")


@pytest.fixture(scope="session")
def sums():
    """sums(model) is the total probability after every history, or after those given."""

    def total(model, histories=None):
        words = np.arange(len(model.words))
        histories = histories or product([UNKNOWN, *words], repeat=2)
        return np.array(
            [
                np.exp(model.log_probs(words * 0 + a, words * 0 + b, words)).sum()
                for a, b in histories
            ]
        )

    return total


@pytest.fixture(scope="session")
def sphinx_logs():
    """sphinx_logs(path, ngrams) is what pocketsphinx gives each n-gram, in natural logarithms."""

    def look_up(path, ngrams):
        log_math = pocketsphinx.LogMath()
        model = pocketsphinx.NGramModel(pocketsphinx.Config(), log_math, str(path))
        return [log_math.log_to_ln(model.prob(list(ngram)[::-1])) for ngram in ngrams]

    return look_up
