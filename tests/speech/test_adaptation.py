"""Passes over real sound, the telephone band, and the choice of a prior."""

from dataclasses import replace

import numpy as np
import pytest

from crowdscribe.engines.interface import Utterance
from crowdscribe.engines.sphinx.acoustic.model import parse_acoustic_model
from crowdscribe.engines.sphinx.adaptation.band import BANDS, fitted_to_band, narrowed
from crowdscribe.engines.sphinx.adaptation.recipes import RECIPES
from crowdscribe.engines.sphinx.adaptation.statistics import Statistics, accumulate
from crowdscribe.engines.sphinx.adaptation.trainer import _other_voices
from crowdscribe.engines.sphinx.alignment.aligner import ClipAligner
from crowdscribe.engines.sphinx.features import cepstra, feature_streams
from crowdscribe.engines.sphinx.model import load_parts
from crowdscribe.errors import InputError


def filtered(utterance, gain_at):
    sound = utterance.sound
    spectrum = np.fft.rfft(sound) * gain_at(np.fft.rfftfreq(len(sound), 1 / 16_000))
    return replace(utterance, sound=np.fft.irfft(spectrum, len(sound)).round().astype(np.int16))


def test_the_quick_path_is_the_exact_one(english, sentences):
    for utterance in sentences:
        quick = ClipAligner(english, utterance.sound).quick_path(utterance.words)
        (exact,) = ClipAligner(english, utterance.sound).state_paths([utterance.words])
        assert np.array_equal(quick.senones, exact.senones)
        assert quick.scores == pytest.approx(exact.scores, abs=0.01)


def test_a_transcript_far_from_the_sound_still_aligns(english, sentences):
    words = [*sentences[0].words, *sentences[1].words[:7]]
    assert ClipAligner(english, sentences[0].sound).quick_path(words).words.max() == len(words) - 1


def test_stored_chunks_add_up_to_the_whole(english, sentences):
    silent = Utterance(np.zeros(16_000, np.int16), ["hello"])
    whole = accumulate(english, [*sentences, silent])
    first, rest = (
        Statistics.from_bytes(accumulate(english, part).to_bytes())
        for part in (sentences[:1], [*sentences[1:], silent])
    )
    added = first + rest
    assert (added.clips, added.skipped, added.frames) == (3, 1, whole.frames)
    assert np.allclose(added.moments, whole.moments, rtol=1e-3, atol=0.1)
    assert whole.occupancy.sum() == pytest.approx(3 * whole.frames, rel=1e-4)


def test_a_doubtful_word_counts_for_less(english, sentences):
    words = sentences[0].words  # Only "children" has the phone CH.
    weights = [0.25 if word == "children" else 1 for word in words]
    sure, doubtful = (
        accumulate(english, [replace(sentences[0], weights=given)]).occupancy.sum(axis=(1, 2, 3))
        for given in (None, weights)
    )
    index = english.acoustic.phones.index
    assert doubtful[index["CH"]] == pytest.approx(sure[index["CH"]] / 4)
    assert doubtful[index["M"]] == pytest.approx(sure[index["M"]])
    with pytest.raises(InputError, match="one weight"):
        accumulate(english, [replace(sentences[0], weights=weights[1:])])


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_continuous_model_adapts_to_a_clip_that_it_has_not_heard(real_data, tmp_path, recipe):
    folder = real_data / "models" / "an4-continuous"
    dictionary = tmp_path / "words.dict"
    dictionary.write_text("a AH\nhay HH EY\nfever F IY V ER\n")
    base = load_parts(folder, dictionary, None, "xx")
    sound = np.random.default_rng(0).integers(-900, 900, (5, 24_000)).astype(np.int16)
    *training, test = (Utterance(row, ["hay", "fever"]) for row in sound)
    adapted = base.trainer().adapt(training, recipe, print)
    before, after = (accumulate(model, [test]).log_likelihood for model in (base, adapted))
    assert after > before + 100


def test_the_telephone_band_is_noticed_and_clean_speech_is_left_alone(english, sentences):
    assert fitted_to_band(english, sentences) is english
    telephone = [filtered(one, lambda hertz: (hertz > 300) & (hertz < 3400)) for one in sentences]
    assert 3400 < fitted_to_band(english, telephone).acoustic.front_end.number("upperf") < 4000


@pytest.mark.parametrize("band", BANDS)
def test_narrowed_means_move_as_pocketsphinx_moves_the_features(english, speech, band):
    wide = english.acoustic
    frames = feature_streams(wide, cepstra(english, speech))[:640:5]
    as_means = replace(wide, means=np.broadcast_to(frames.swapaxes(0, 1), wide.means.shape))
    narrow = parse_acoustic_model(narrowed(as_means, *band).to_files(), english.dictionary.parent)
    expected = feature_streams(narrow, cepstra(replace(english, acoustic=narrow), speech))[:640:5]
    errors = narrow.means[0].swapaxes(0, 1) - expected
    assert (errors**2).mean() < 0.1 * (expected**2).mean()


def test_a_prior_is_chosen_on_the_voice_least_like_the_rest(english, sentences):
    muffled = [filtered(one, lambda hertz: 1 / (1 + (hertz / 500) ** 3)) for one in sentences]
    clips = [*sentences, muffled[0], *sentences, *muffled, *sentences[:2]]
    assert sorted(_other_voices(english, clips)) == [3, 7, 8, 9]
