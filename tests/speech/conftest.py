import csv
from pathlib import Path

import numpy as np
import pytest

from crowdscribe.audio.files import read_samples
from crowdscribe.engines.interface import Utterance
from crowdscribe.engines.sphinx.acoustic.front_end import read_front_end
from crowdscribe.engines.sphinx.acoustic.model import AcousticModel
from crowdscribe.engines.sphinx.acoustic.parameters import quantised_weights
from crowdscribe.engines.sphinx.acoustic.phones import BEGIN, END, Phones
from crowdscribe.engines.sphinx.model import SphinxModel, load_model
from crowdscribe.text.normalise import spoken_words

RECORDING = Path(__file__).parent.parent / "recordings" / "three-sentences.opus"


@pytest.fixture(scope="session")
def english():
    return load_model()


@pytest.fixture(scope="session")
def speech():
    return read_samples(RECORDING)


@pytest.fixture(scope="session")
def sentence_times():
    with RECORDING.with_suffix(".tsv").open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        return [(float(row["start"]), float(row["end"]), spoken_words(row["text"])) for row in rows]


@pytest.fixture(scope="session")
def sentences(speech, sentence_times):
    return [
        Utterance(speech[int((start - 0.25) * 16_000) : int((end + 0.25) * 16_000)], words)
        for start, end, words in sentence_times
    ]


@pytest.fixture(scope="session")
def toy_model(tmp_path_factory):
    """toy_model(tied) has random parameters, the phones A, B and SIL, and two triphones."""
    dictionary = tmp_path_factory.mktemp("toy") / "words.dict"
    dictionary.write_text("a A\nab A B\nb B\nb(2) B A\n")

    def make(tied=True, seed=0, skips=False):
        random = np.random.default_rng(seed)
        phones = Phones(
            names=("A", "B", "SIL"),
            fillers=(False, False, True),
            triphones=np.array([[BEGIN, 0, 2, 1], [END, 1, 0, 0]]),
            senones=np.arange(15).reshape(5, 3),
            transition_matrix=np.array([0, 1, 2, 0, 1]),
        )
        shape = (3, 3, 4, 13) if tied else (15, 1, 4, 39)
        weights = random.uniform(0.1, 1, (15, *shape[1:3])).astype(np.float32)
        allowed = np.eye(3, 4) + np.eye(3, 4, 1) + skips * np.eye(3, 4, 2)
        acoustic = AcousticModel(
            front_end=read_front_end(b"-svspec 0-12/13-25/26-38" if tied else b"-agc none"),
            phones=phones,
            means=random.normal(0, 2, shape).astype(np.float32),
            variances=random.uniform(1, 4, shape).astype(np.float32),
            weights=quantised_weights(weights) if tied else weights,
            transitions=(allowed * random.uniform(1, 9, (3, 3, 4))).astype(np.float32),
        )
        return SphinxModel(acoustic, dictionary, None, "xx")

    return make
