"""A recording's sound is where, and what, a player would make it."""

import io
from fractions import Fraction

import av
import numpy as np
import pytest
from av.stream import Disposition

from crowdscribe.audio import files

RATE = 48_000
TONE = (8000 * np.sin(2 * np.pi * 440 * np.arange(RATE) / RATE)).astype(np.int16)
FORMS = [("mp4", "aac"), ("matroska", "flac"), ("matroska", "libopus"), ("mpegts", "mp2")]


def film(form, codec, *tracks, default=0):
    """A picture from 0, and tracks that are each a second of sound at each of their times."""
    file = io.BytesIO()
    with av.open(file, "w", format=form) as container:
        picture = container.add_stream("mpeg4", rate=5, width=32, height=32)
        streams = [container.add_stream(codec, rate=RATE, layout="mono") for _ in tracks]
        for number, stream in enumerate(streams):
            stream.disposition = Disposition.default.value * (number == default)
            stream.codec_context.time_base = Fraction(1, RATE)
        container.mux([*picture.encode(av.VideoFrame(32, 32)), *picture.encode(None)])
        for stream, (samples, times) in zip(streams, tracks, strict=True):
            frames = [av.AudioFrame.from_ndarray(np.tile(samples, len(times))[None], "s16", "mono")]
            frames[0].sample_rate, frames[0].pts = RATE, 0
            for packet in [*stream.encode(frames[0]), *stream.encode(None)]:
                second = min(max(int(packet.pts * packet.time_base), 0), len(times) - 1)
                packet.pts = packet.dts = packet.pts + int(
                    (times[second] - second) / packet.time_base
                )
                container.mux(packet)
    return file


def sounding(file):
    """The start and end of each sound, in seconds."""
    samples = files.read_samples(file)
    loud = np.abs(samples[: len(samples) // 160 * 160]).reshape(-1, 160).max(axis=1) > 3000
    return list(np.flatnonzero(np.diff([0, *loud, 0])) / 100)


@pytest.mark.parametrize(("form", "codec"), FORMS)
def test_sound_that_starts_late_or_has_a_gap_keeps_its_times(form, codec):
    assert sounding(film(form, codec, (TONE, [3, 9]))) == pytest.approx([3, 4, 9, 10], abs=0.08)


def test_joined_files_whose_clock_starts_again_lose_nothing():
    part = film("mpegts", "mp2", (TONE, [0, 1])).getvalue()
    assert len(files.read_samples(io.BytesIO(part * 2))) == pytest.approx(64_000, abs=2000)


@pytest.mark.parametrize(("form", "codec"), FORMS[:2])
def test_the_default_track_is_read_unless_it_is_silent(form, codec):
    tracks = [(TONE, [0]), (TONE, [0, 1]), (TONE * 0, [0])]
    ends = [sounding(film(form, codec, *tracks, default=number))[-1] for number in range(3)]
    assert ends == pytest.approx([1, 2, 1], abs=0.08)


@pytest.mark.parametrize("gains", [(1, -1), (1, -0.98), (-0.5, 1), (0, 1, -1, 0)])
def test_a_channel_that_is_wired_backwards_does_not_cancel_the_speech(speech, gains):
    noise = np.random.default_rng(0).normal(0, 20, (len(speech), len(gains)))
    channels = (np.outer(speech, gains) * 0.9 + noise).astype(np.int16).reshape(1, -1)
    file, layout = io.BytesIO(), {2: "stereo", 4: "quad"}[len(gains)]
    with av.open(file, "w", format="wav") as container:
        stream = container.add_stream("pcm_s16le", rate=16_000, layout=layout)
        frame = av.AudioFrame.from_ndarray(channels, "s16", layout)
        frame.sample_rate = 16_000
        container.mux(stream.encode(frame))
    heard = files.read_samples(file)
    assert abs(np.corrcoef(heard, speech)[0, 1]) > 0.99
    assert heard.std() == pytest.approx(0.9 * np.abs(gains).mean() * speech.std(), rel=0.02)


def test_a_tag_that_is_not_utf_8_does_no_harm():
    file = io.BytesIO()
    with av.open(file, "w", format="wav") as container:
        container.metadata["title"] = "nino"
        stream = container.add_stream("pcm_s16le", rate=RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(TONE[None], "s16", "mono")
        frame.sample_rate = RATE
        container.mux(stream.encode(frame))
    latin = file.getvalue().replace(b"nino", "niño".encode("latin-1"))
    assert latin != file.getvalue()
    assert len(files.read_samples(io.BytesIO(latin))) == 16_000
