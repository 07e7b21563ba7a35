import tracemalloc

import numpy as np
import pytest
from pocketsphinx import Decoder

from crowdscribe.engines.sphinx.alignment.aligner import ClipAligner, Variant


@pytest.fixture
def aligner(english, sentences):
    return ClipAligner(english, sentences[0].sound)


@pytest.fixture
def words(sentences):
    return sentences[0].words  # the children walked to the river early in the morning


def test_senones_and_word_times_agree_with_pocketsphinx(aligner, words, sentences):
    decoder = Decoder(lm=None, bestpath=False, loglevel="FATAL")
    for prepare in (lambda: decoder.set_align_text(" ".join(words)), decoder.set_alignment):
        prepare()
        decoder.reinit_feat()
        decoder.start_utt()
        decoder.process_raw(sentences[0].sound.tobytes(), full_utt=True)
        decoder.end_utt()
    peer = decoder.get_alignment()
    starts = [word.start / 100 for word in peer.words() if not word.name.startswith("<")]
    assert [word.start for word in aligner.align(words).words] == pytest.approx(starts, abs=0.04)
    senones = np.array([int(state.name) for state in peer.states() for _ in range(state.duration)])
    (path,) = aligner.state_paths([words])
    spoken = np.flatnonzero(path.words >= 0)
    assert (path.senones[spoken] == senones[spoken]).mean() > 0.85


def test_worse_transcripts_score_lower(aligner, words, sentences):
    one_wrong = [*words[:5], "table", *words[6:]]
    alignments = aligner.align_all([words, one_wrong, sentences[1].words, []])
    scores = [alignment.log_likelihood for alignment in alignments]
    assert scores[0] > scores[1] > max(scores[2:])
    assert min(alignments[1].words, key=lambda word: word.fit).word == "table"


def test_variants_gain_what_a_whole_realignment_would(aligner, words):
    typed = [*words[:5], "liver", *words[6:]]
    variants = [Variant(5, 6, ("river",)), Variant(0, 1, ()), Variant(10, 10, ("sun",))]
    whole = [[*typed[: one.start], *one.words, *typed[one.stop :]] for one in variants]
    original, *rivals = (one.log_likelihood for one in aligner.align_all([typed, *whole]))
    *gains, impossible = aligner.variant_gains(typed, [*variants, Variant(2, 3, ("河",))])
    assert gains == pytest.approx([rival - original for rival in rivals], abs=5)
    assert gains[0] > 0 > max(gains[1:])
    assert impossible is None


def test_a_word_that_the_dictionary_lacks_is_sounded_out(aligner, words):
    misspelt = aligner.align([*words[:5], "rivver", *words[6:]])
    assert misspelt.words[5].start == pytest.approx(aligner.align(words).words[5].start, abs=0.03)


@pytest.mark.parametrize("transcript", [["word"] * 5000, ["the", "河"]])
def test_an_impossible_transcript_has_no_alignment(aligner, transcript):
    assert aligner.align(transcript) is None


@pytest.mark.parametrize("length", [0, 100, 32_000])
def test_empty_or_silent_audio_has_no_alignment(english, length):
    aligner = ClipAligner(english, np.zeros(length, np.int16))
    assert aligner.align_all([["hello"], []]) == [None, None]
    assert aligner.variant_gains(["hello"], [Variant(0, 1, ())]) == [None]


def test_digital_silence_inside_a_clip_is_a_pause(english, sentences, words):
    padded = np.pad(sentences[0].sound, 16_000)
    alignment = ClipAligner(english, padded).align([*words, "rouge"])
    assert alignment.words[-1].end - alignment.words[-1].start < 0.5


def test_long_audio_aligns_by_windows_in_bounded_memory(english, speech, sentence_times):
    words = [word for _, _, sentence in sentence_times for word in sentence]
    once = [word.start for word in ClipAligner(english, speech).align(words).words]
    offsets = np.arange(12) * len(speech) / 16_000 + np.where(np.arange(12) >= 6, 45, 0)
    lull = np.random.default_rng(0).integers(-8, 8, 45 * 16_000).astype(np.int16)
    aligner = ClipAligner(english, np.concatenate([*[speech] * 6, lull, *[speech] * 6]))
    tracemalloc.start()
    alignment = aligner.align(words * 12)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    expected = np.add.outer(offsets, once).ravel()
    assert [word.start for word in alignment.words] == pytest.approx(expected, abs=0.25)
    assert peak < 250e6
