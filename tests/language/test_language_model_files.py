from itertools import product

import numpy as np
import pocketsphinx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe.engines.sphinx.language_model.arpa_file import parse_arpa
from crowdscribe.engines.sphinx.language_model.files import (
    read_language_model,
    write_language_model,
)
from crowdscribe.engines.sphinx.language_model.trie_file import trie_bytes
from crowdscribe.errors import InputError
from crowdscribe.text.ngrams.kneser_ney import kneser_ney
from crowdscribe.text.ngrams.trigrams import columns_of

SECTIONS = [
    "-99 <s> -0.3\n-0.7 </s> 0\n-0.5 sí -0.2\n-0.4 no -0.25",
    "-0.2 <s> sí -0.1\n-0.3 sí no -0.15\n-0.35 no </s> 0",
    "-0.1 <s> sí no\n-0.05 sí no </s>",
]
WORDS = ["<s>", "</s>", "sí", "no"]
NGRAMS = [ngram for length in (1, 2, 3) for ngram in product(WORDS, repeat=length)]


def arpa(sections=SECTIONS):
    counts = "".join(f"ngram {n}={len(s.splitlines())}\n" for n, s in enumerate(sections, 1))
    bodies = "".join(f"\n\\{n}-grams:\n{s}\n" for n, s in enumerate(sections, 1))
    return f"A comment\n\\data\\\n{counts}{bodies}\n\\end\\\n".encode()


def our_logs(model, ngrams):
    return [model.log_prob(ngram[:-1], ngram[-1]) for ngram in ngrams]


def test_the_bundled_model_reads_as_pocketsphinx_reads_it(bundled, sphinx_logs):
    model = read_language_model(bundled / "en-us.lm.bin")
    listed = columns_of(model.trigrams.keys[::1000], 3, len(model.words))
    shuffled = [np.random.default_rng(n).permutation(ids) for n, ids in enumerate(listed)]
    columns = [np.append(*both) for both in zip(listed, shuffled, strict=True)]
    ngrams = [[model.words[i] for i in ids] for ids in zip(*columns, strict=True)]
    theirs = sphinx_logs(bundled / "en-us.lm.bin", ngrams)
    assert model.log_probs(*columns) == pytest.approx(theirs, abs=3e-4)


def test_an_unknown_word_is_impossible_and_ends_a_history():
    model = kneser_ney([["a", "b", "c"]])
    assert model.log_prob(["a"], "z") == -np.inf
    assert model.log_prob(["z", "b"], "c") == model.log_prob(["b"], "c")
    assert model.log_prob(["b", "z"], "c") == model.log_prob([], "c")


@pytest.mark.parametrize("order", [1, 2, 3])
def test_arpa_and_both_binaries_give_the_same_probabilities(tmp_path, sphinx_logs, order):
    text, theirs, ours = tmp_path / "model.arpa", tmp_path / "theirs.bin", tmp_path / "ours.bin"
    text.write_bytes(arpa(SECTIONS[:order]))
    log_math = pocketsphinx.LogMath()
    peer = pocketsphinx.NGramModel(pocketsphinx.Config(), log_math, str(text))
    peer.write(str(theirs), pocketsphinx.NGramModel.str_to_type("bin"))
    write_language_model(ours, read_language_model(text))
    expected = pytest.approx(sphinx_logs(text, NGRAMS), abs=3e-4)
    assert sphinx_logs(ours, NGRAMS) == expected
    for path in (text, theirs, ours):
        assert our_logs(read_language_model(path), NGRAMS) == expected


def test_a_trigram_whose_bigram_was_pruned_survives(tmp_path, sphinx_logs):
    model = parse_arpa(arpa([*SECTIONS[:2], "-0.1 <s> sí sí"]).splitlines())
    write_language_model(tmp_path / "model.bin", model)
    found = sphinx_logs(tmp_path / "model.bin", [["<s>", "sí", "sí"], ["sí", "sí"]])
    assert found == pytest.approx(np.log(10) * np.array([-0.1, -0.2 - 0.5]), abs=3e-4)


def test_a_trigram_whose_history_was_pruned_counts():
    model = parse_arpa(arpa([*SECTIONS[:2], "-0.1 no sí no"]).splitlines())
    assert model.log_prob(["no", "sí"], "no") == pytest.approx(-0.1 * np.log(10))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"\\data\\", b"data", "neither ARPA text nor"),
        (b"\\end\\", b"", "cut short"),
        (b"ngram 2=3", b"ngram 2=4", "promises 4 2-grams and has 3"),
        (b"ngram 3=2", b"ngram 4=2", "line 5: it has 4-grams"),
        (b"ngram 3=2", b"ngram 3=99999999999", "over the limit"),
        (b"-0.35 no", b"-0.35 never", "line 16: a word is not among the 1-grams"),
        (b"-0.35 no </s>", "-0.35 sí no".encode(), "listed twice"),
        (b"-0.35", b"minus", "line 16: a probability is not a number"),
        (b"-0.35", b"nan", "out of range"),
        (b"-0.35", b"3", "out of range"),
        (b"</s>", b"end", "lacks <s> or </s>"),
        ("í".encode(), b"\xed", "not UTF-8"),
    ],
)
def test_a_damaged_arpa_file_is_refused_with_the_cause(tmp_path, old, new, cause):
    (tmp_path / "model.arpa").write_bytes(arpa().replace(old, new))
    with pytest.raises(InputError, match=f"model.arpa: .*{cause}"):
        read_language_model(tmp_path / "model.arpa")


BINARY = trie_bytes(parse_arpa(arpa().splitlines()))


@pytest.mark.parametrize("length", [0, 19, 25, 1000, len(BINARY) - 60, len(BINARY) - 1])
def test_a_truncated_binary_is_refused(tmp_path, length):
    (tmp_path / "model.bin").write_bytes(BINARY[:length])
    with pytest.raises(InputError, match=r"model\.bin: is not a sound language model"):
        read_language_model(tmp_path / "model.bin")


@given(place=st.integers(-160, 50), byte=st.integers(0, 255), binary=st.booleans())
def test_a_mangled_file_is_refused_or_is_one_that_pocketsphinx_reads_alike(
    tmp_path_factory, sphinx_logs, place, byte, binary
):
    data, folder = bytearray(BINARY if binary else arpa()), tmp_path_factory.mktemp("mangled")
    data[place] = byte
    (folder / "upload").write_bytes(data)
    try:
        model = read_language_model(folder / "upload")
    except InputError as error:
        assert len(str(error).splitlines()) == 1
        return
    write_language_model(folder / "ours.bin", model)
    if binary:
        assert np.isfinite(sphinx_logs(folder / "upload", NGRAMS)).all()
    ngrams = list(product(model.words, repeat=3))
    assert sphinx_logs(folder / "ours.bin", ngrams) == pytest.approx(
        our_logs(model, ngrams), abs=1e-3
    )
