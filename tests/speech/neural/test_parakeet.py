"""Our Parakeet beside `transformers`' own, on a tiny model with random weights."""

import json
import shutil
from itertools import accumulate

import numpy as np
import pytest

from crowdscribe.engines.registry import drafting_model
from crowdscribe.errors import InputError
from tests.speech.neural.conftest import PIECES

BLANK = len(PIECES) - 1


def features_of(clip):
    from transformers import ParakeetFeatureExtractor

    return ParakeetFeatureExtractor()(clip / 32_768, sampling_rate=16_000, return_tensors="pt")


def encoded(folder, clip):
    from crowdscribe.engines.neural.recogniser import hear

    return hear(drafting_model(folder, "mixed"), clip).clip


@pytest.mark.parametrize("seconds", [9, 18], ids=["kept positions", "computed positions"])
def test_it_reads_the_same_tokens_at_the_same_times(
    stock_parakeet, parakeet_folder, speech, seconds
):
    clip = np.resize(speech, int(seconds * 16_000))
    stock = stock_parakeet.generate(**features_of(clip), max_new_tokens=200)
    moves = zip(
        stock.sequences[0, 1:].tolist(), accumulate(stock.durations[0].tolist()), strict=False
    )
    expected = [(token, frame) for token, frame in moves if token != BLANK]
    steps = encoded(parakeet_folder, clip).read().steps
    found = [(step.choice.token, round(step.start / 0.08)) for step in steps]
    # The stock loop can stand at one frame for ever, which ours leaves after ten tokens.
    stuck = next((n for n in range(9, len(expected)) if expected[n][1] == expected[n - 9][1]), None)
    assert found[:stuck] == expected[:stuck]
    assert len(found[:stuck]) > 20
    assert len({token for token, _ in expected}) > 2
    assert BLANK in stock.sequences[0, 1:]


def test_a_text_has_the_probability_that_the_stock_logits_give_it(
    stock_parakeet, parakeet_folder, sentences
):
    import torch

    from crowdscribe.engines.neural import transducer
    from crowdscribe.engines.neural.decoding import Target

    clip, tokens = sentences[0].sound[:24_000], [PIECES.index(one) for one in ["▁c", "e", "▁d"]]
    stock = stock_parakeet(**features_of(clip), decoder_input_ids=torch.tensor([[BLANK, *tokens]]))
    logits = stock.logits[0, :19].transpose(0, 1)  # The last frame is padding.
    logits[..., PIECES.index(".")] = -torch.inf  # Punctuation is free.
    chances, durations = (
        logits[..., : len(PIECES)].softmax(2),
        logits[..., len(PIECES) :].softmax(2),
    )
    rows = [
        (range(19), list(map(transducer.Cell, own[:, token], own[:, BLANK], lengths)))
        for own, lengths, token in zip(chances.double(), durations, [*tokens, BLANK], strict=True)
    ]
    expected, _ = transducer.forward(rows, range(5), 19)
    texts = [[Target(token, None) for token in own] for own in (tokens[:1], tokens, tokens * 20)]
    with torch.inference_mode():
        _, forced, too_long = encoded(parakeet_folder, clip).force(texts)
    assert forced.log_probs == pytest.approx(expected, abs=1e-3)
    assert too_long is None


def test_it_writes_only_the_letters_of_its_language(parakeet_folder, speech, tmp_path):
    from safetensors.torch import load_file, save_file

    folder = shutil.copytree(parakeet_folder, tmp_path / "fond-of-cyrillic")
    places = json.loads((folder / "model.safetensors.index.json").read_text())["weight_map"]
    weights = load_file(shard := folder / places["joint.head.bias"])
    weights["joint.head.bias"][[PIECES.index("▁ж"), PIECES.index("ñ")]] += 20
    save_file({name: one.clone() for name, one in weights.items()}, shard)
    letters = {
        language: set(drafting_model(folder, language).recogniser().recognise(speech).text)
        for language in ("Russian", "es", "en")
    }
    assert {language: own & set("жñ") for language, own in letters.items()} == {
        "Russian": {"ж"},
        "es": {"ñ"},
        "en": set(),
    }


def test_clips_of_any_length_give_ordered_words_within_them(parakeet_folder, speech):
    recognise = drafting_model(parakeet_folder, "en").recogniser().recognise
    for length in (0, 1, 1600, 2100, 5000, 62 * 16_000):
        words = recognise(np.resize(speech[20_000:], length)).words
        times = [0, *(time for word in words for time in word[:2]), length / 16_000 + 0.01]
        assert np.diff(times).min() > -1e-9
    assert words[-1].end > 55


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"decoder_hidden_size": 24}, "do not fit config.json"),
        ({"durations": 7}, "cannot be loaded"),
    ],
)
def test_settings_that_do_not_fit_are_refused(parakeet_folder, speech, tmp_path, change, cause):
    config = shutil.copytree(parakeet_folder, tmp_path / "model") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        drafting_model(config.parent, "en").recogniser().recognise(speech)


def test_code_that_a_model_names_is_not_run(parakeet_folder, speech, tmp_path):
    config = shutil.copytree(parakeet_folder, tmp_path / "model") / "config.json"
    (config.parent / "own.py").write_text("raise SystemExit('it ran')")
    named = {"auto_map": {"AutoConfig": "own.Config"}, "attn_implementation": "no such kernel"}
    config.write_text(json.dumps(json.loads(config.read_text()) | named))
    plain, other = (
        drafting_model(folder, "en").recogniser().recognise(speech)
        for folder in (parakeet_folder, config.parent)
    )
    assert other == plain


@pytest.mark.parametrize(("seconds", "added"), [(1, [0, 0.48]), (3, [0, 0.48, 3.04])])
def test_a_clip_with_no_word_is_heard_again_in_more_silence(
    parakeet_folder, speech, monkeypatch, seconds, added
):
    from crowdscribe.engines.neural.parakeet import Frames, Parakeet

    heard, lower = [], Parakeet.lower
    monkeypatch.setattr(Frames, "has_speech", lambda _: False)
    monkeypatch.setattr(Parakeet, "lower", lambda own, one: heard.append(one) or lower(own, one))
    steps = encoded(parakeet_folder, speech[: seconds * 16_000]).read().steps
    assert [len(one) / 16_000 - seconds for one in heard] == pytest.approx(added)
    assert 0 < steps[-1].start < seconds + 0.3
