from pathlib import Path

import numpy as np
import pocketsphinx
import pytest

from crowdscribe.audio.files import read_samples
from crowdscribe.engines.sphinx.language_model.files import write_language_model
from crowdscribe.engines.sphinx.language_model.mixing import adapt_language_model
from crowdscribe.engines.sphinx.pronunciation.dictionary import Dictionary
from crowdscribe.engines.sphinx.pronunciation.lexicon import Lexicon
from crowdscribe.errors import InputError
from crowdscribe.text.ngrams.kneser_ney import kneser_ney
from crowdscribe.text.ngrams.trigrams import columns_of

RECORDING = Path(__file__).parents[1] / "recordings" / "three-sentences.opus"
# "rivver" is in no dictionary, so it is recognised only through what is learned from this text.
SENTENCES = [
    ["the", "children", "walked", "to", "the", "rivver", "early", "in", "the", "morning"],
    ["we", "walked", "to", "the", "rivver", "in", "the", "evening"],
    ["the", "children", "swam", "in", "the", "rivver", "你好"],
]
DEV = [["we", "swam", "in", "the", "rivver", "early", "in", "the", "evening"]]


def recognised(folder):
    decoder = pocketsphinx.Decoder(lm=str(folder / "lm.bin"), dict=str(folder / "words.dict"))
    decoder.start_utt()
    decoder.process_raw(read_samples(RECORDING)[: 16_000 * 7 // 2].tobytes(), full_utt=True)
    decoder.end_utt()
    return decoder.hyp().hypstr.split()


@pytest.fixture(scope="module")
def adapted(bundled, english, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapted")
    model = adapt_language_model(SENTENCES, bundled / "en-us.lm.bin", english, dev_sentences=DEV)
    model.write(folder / "lm.bin", folder / "words.dict")
    return model, folder


@pytest.fixture
def small_base(tmp_path):
    write_language_model(tmp_path / "base.bin", kneser_ney([["the", "old", "road"], ["we", "ran"]]))
    return tmp_path / "base.bin"


def test_stock_pocketsphinx_recognises_a_word_that_only_the_crowd_knew(adapted):
    model, folder = adapted
    assert list(model.new_words) == ["rivver"]
    assert recognised(folder) == SENTENCES[0]


def test_pocketsphinx_reads_back_the_same_probabilities(adapted, sphinx_logs):
    trigrams, folder = adapted[0].trigrams, adapted[1]
    listed = np.column_stack(columns_of(trigrams.trigrams.keys[::997], 3, len(trigrams.words)))
    ids = np.vstack([listed, listed[:, ::-1], trigrams.ids(SENTENCES[0][3:9]).reshape(2, 3)])
    theirs = sphinx_logs(folder / "lm.bin", [[trigrams.words[i] for i in row] for row in ids])
    assert trigrams.log_probs(*ids.T) == pytest.approx(theirs, abs=1e-3)


def test_the_mixture_with_the_bundled_model_sums_to_one(adapted, sums):
    trigrams = adapted[0].trigrams
    histories = ["<s> the", "the rivver", "of the", "new york", "zebra rivver", "unlisted i"]
    assert sums(trigrams, [trigrams.ids(h.split()) for h in histories]) == pytest.approx(1)


def test_text_like_the_dev_text_gets_weight_and_lowers_perplexity(adapted):
    assert adapted[0].weight > 0.5
    assert adapted[0].perplexity < adapted[0].base_perplexity / 2


def test_text_unlike_the_dev_text_gets_little_weight(small_base, english):
    dev = [["the", "old", "road"]]
    assert adapt_language_model(SENTENCES, small_base, english, dev_sentences=dev).weight < 0.1


def test_with_no_base_the_crowds_trigram_stands_alone(english, tmp_path):
    words = {*SENTENCES[0], "zebra", "a.m."} - {"rivver"}
    lines = [f"{word} {' '.join(english.dictionary[word][0])}" for word in sorted(words)]
    lexicon = Lexicon(Dictionary("\n".join(lines)))
    model = adapt_language_model(SENTENCES, None, lexicon)
    model.write(tmp_path / "lm.bin", tmp_path / "words.dict")
    assert (model.weight, model.base_perplexity, model.perplexity) == (1, None, None)
    assert {"zebra", "a.m."} & set(model.trigrams.words) == {"zebra"}
    assert recognised(tmp_path)[:2] == ["the", "children"]


@pytest.mark.parametrize("weight", [None, 0, 0.8, 1])
def test_the_order_of_the_sentences_changes_no_byte(small_base, english, tmp_path, sums, weight):
    for name, sentences in (("forward", SENTENCES), ("backward", SENTENCES[::-1])):
        model = adapt_language_model(sentences, small_base, english, weight=weight)
        write_language_model(tmp_path / name, model.trigrams)
    assert (tmp_path / "forward").read_bytes() == (tmp_path / "backward").read_bytes()
    assert sums(model.trigrams) == pytest.approx(1, abs=1e-5)


def test_text_with_nothing_to_pronounce_is_refused(english):
    with pytest.raises(InputError, match="no word that the speech model can pronounce"):
        adapt_language_model([[], ["你好"]], None, english)
