import io
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdscribe.audio import voice_activity
from crowdscribe.audio.files import flac_bytes
from crowdscribe.audio.segmentation import (
    LONGEST,
    SHORTEST,
    Cutter,
    segment,
    segment_blocks,
)
from crowdscribe.audio.voice_activity import STEP


def cut(probabilities, extra_samples=0):
    cutter = Cutter()
    spans = [span for probability in probabilities for span in cutter.add(probability)]
    return spans + cutter.finish(len(probabilities) * STEP + extra_samples)


def test_each_sentence_becomes_a_clip_with_its_own_samples(speech, sentence_times):
    read = []
    clips = list(segment(io.BytesIO(flac_bytes(speech)), progress=read.append))
    assert len(clips) == 3
    for clip, (start, end, _) in zip(clips, sentence_times, strict=True):
        assert (clip.start, clip.end) == pytest.approx((start, end), abs=0.5)
        assert np.array_equal(
            clip.samples, speech[round(clip.start * 16e3) : round(clip.end * 16e3)]
        )
    assert read == sorted(read)
    assert read[-1] == pytest.approx(len(speech) / 16_000, abs=0.04)


def test_clips_do_not_depend_on_how_a_long_recording_arrives(speech, sentences):
    unbroken = np.concatenate([one.sound[5000:-5000] for one in sentences] * 4)
    samples = np.concatenate([unbroken, np.zeros(16_000 * 20, np.int16), speech])
    whole = list(segment_blocks([samples]))
    pieces = list(segment_blocks(np.array_split(samples, 700)))
    assert [(clip.start, clip.end) for clip in whole] == [(clip.start, clip.end) for clip in pieces]
    assert all(np.array_equal(a.samples, b.samples) for a, b in zip(whole, pieces, strict=True))


def test_a_quiet_voice_is_cut_as_a_loud_one_is(speech):
    loud, quiet = (
        [(clip.start, clip.end) for clip in segment_blocks([samples])]
        for samples in (speech, speech // 30)
    )
    assert np.array(quiet) == pytest.approx(np.array(loud), abs=0.15)


def test_a_second_run_judges_only_what_the_first_left_and_cuts_the_same(speech, monkeypatch):
    class Kept(dict):
        load, save = dict.get, dict.__setitem__

    monkeypatch.setattr(voice_activity, "STEPS_PER_STRETCH", 100)
    kept = Kept()
    whole = [(clip.start, clip.end) for clip in segment_blocks([speech])]
    list(segment_blocks([speech[: 250 * STEP]], kept=kept))
    assert list(kept) == [0, 1]
    assert [(clip.start, clip.end) for clip in segment_blocks([speech], kept=kept)] == whole
    kept[0] = [0.0] * 100
    assert next(segment_blocks([speech], kept=kept)).start > 2.8


def test_a_steady_hum_has_no_clips():
    hum = (3000 * np.sin(np.arange(48_000) * 2 * np.pi * 50 / 16_000)).astype(np.int16)
    assert list(segment_blocks([hum])) == []


def test_unbroken_speech_is_cut_at_its_deepest_breath():
    probabilities = [0.99] * 600
    probabilities[200:202], probabilities[300:308] = [0.01] * 2, [0.01] * 8
    (_, end), (start, _) = cut(probabilities)
    assert 300 * STEP < end == start < 308 * STEP


@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(st.sampled_from([0, 0.05, 0.5, 1]), st.integers(1, 40) | st.integers(1, 500))
    ),
    st.integers(0, STEP - 1),
)
def test_clips_cover_all_speech_without_overlap_and_last_1_to_15_seconds(runs, extra_samples):
    probabilities = [probability for probability, steps in runs for _ in range(steps)]
    length = len(probabilities) * STEP + extra_samples
    spans = cut(probabilities, extra_samples)
    assert all(min(SHORTEST, length) <= end - start <= LONGEST for start, end in spans)
    edges = [0, *(edge for span in spans for edge in span), length]
    assert all(a <= b for a, b in pairwise(edges))
    speech = (np.flatnonzero(np.array(probabilities) >= 0.5) + 0.5) * STEP
    assert (np.searchsorted(edges, speech, side="right") % 2 == 0).all()
