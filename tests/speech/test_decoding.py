from dataclasses import replace

import numpy as np
import pytest
from pocketsphinx import Decoder

from crowdscribe.engines.sphinx.decoding import QUICK_SEARCH
from crowdscribe.engines.streams import recognise_recording
from crowdscribe.errors import InputError
from crowdscribe.text.metrics.error_rates import compare


@pytest.fixture(scope="module")
def recogniser(english):
    return english.recogniser()


def test_a_noisy_clip_decodes_as_in_a_fresh_stock_decoder_whatever_came_before(
    english, recogniser, sentences
):
    clean = sentences[1].sound
    noisy = (clean + np.random.default_rng(0).normal(0, clean.std() / 5, len(clean))).astype(
        np.int16
    )
    stock = Decoder(**QUICK_SEARCH)
    stock.start_utt()
    stock.process_raw(noisy.tobytes(), full_utt=True)
    stock.end_utt()
    recogniser.recognise(sentences[0].sound[:16_000])
    assert recogniser.recognise(noisy).text == stock.hyp().hypstr


def test_a_hypothesis_has_its_language_and_each_words_time_and_confidence(
    english, recogniser, sentences
):
    clip = sentences[0].sound
    hypothesis = recogniser.recognise(clip)
    aligned = english.aligner(clip).align(hypothesis.text.split()).words
    assert hypothesis.language == "en" and len(hypothesis.words) > 7
    assert [one.end for one in hypothesis.words] == pytest.approx([a.end for a in aligned], abs=0.1)
    noise = np.random.default_rng(0).normal(0, clip.std() / 2, len(clip))
    doubtful = recogniser.recognise((clip + noise).astype(np.int16))
    sure, unsure = ([one.confidence for one in each.words] for each in (hypothesis, doubtful))
    assert min(unsure) >= 0 and np.mean(unsure) < np.mean(sure) <= max(sure) <= 1


@pytest.mark.parametrize("length", [0, 1, 400, 32_000])
def test_empty_or_silent_audio_has_no_words(recogniser, length):
    assert recogniser.recognise(np.zeros(length, np.int16)).words == []


def test_a_long_recording_is_decoded_clip_by_clip(recogniser, sentences):
    samples = np.concatenate(
        [sentences[2].sound, np.zeros(45 * 16_000, np.int16), sentences[0].sound]
    )
    heard = recognise_recording(recogniser, np.array_split(samples, 20))
    assert compare([*sentences[2].words, *sentences[0].words], heard.text.split()).wer < 0.3
    assert heard.words[-1].end == pytest.approx(len(samples) / 16_000, abs=0.6)


def test_a_model_without_a_language_model_says_how_to_get_one(english):
    with pytest.raises(InputError, match="no language model"):
        replace(english, language_model=None).recogniser()
