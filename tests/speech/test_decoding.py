import io
from dataclasses import replace

import numpy as np
import pytest
from pocketsphinx import Decoder

from crowdscribe.audio.files import flac_bytes
from crowdscribe.engines.sphinx.decoding import QUICK_SEARCH, Recogniser
from crowdscribe.engines.sphinx.features import cepstra
from crowdscribe.errors import InputError
from crowdscribe.text.metrics.error_rates import compare


@pytest.fixture(scope="module")
def recogniser(english):
    return Recogniser(english)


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
    coefficients = cepstra(english, noisy)
    recogniser.transcribe(sentences[0].sound[:16_000])
    assert recogniser.transcribe(coefficients) == stock.hyp().hypstr
    assert np.array_equal(coefficients, cepstra(english, noisy))


@pytest.mark.parametrize("length", [0, 1, 400, 32_000])
def test_empty_or_silent_audio_has_no_words(recogniser, length):
    assert recogniser.transcribe(np.zeros(length, np.int16)) == ""


def test_a_long_recording_is_decoded_clip_by_clip(recogniser, sentences):
    samples = np.concatenate(
        [sentences[2].sound, np.zeros(45 * 16_000, np.int16), sentences[0].sound]
    )
    heard = recogniser.transcribe_recording(io.BytesIO(flac_bytes(samples)))
    assert compare([*sentences[2].words, *sentences[0].words], heard.split()).wer < 0.3


def test_a_model_without_a_language_model_says_how_to_get_one(english):
    with pytest.raises(InputError, match="no language model"):
        Recogniser(replace(english, language_model=None))
