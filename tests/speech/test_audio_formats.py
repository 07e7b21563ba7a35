import io

import av
import numpy as np
import pytest

from crowdscribe.audio import files
from crowdscribe.errors import InputError


def encoded(form, codec, rate, tones, seconds=1.0, video=False):
    """A file with one sine tone in each channel; no tones means no audio track."""
    file = io.BytesIO()
    with av.open(file, "w", format=form) as container:
        picture = container.add_stream("mpeg4", rate=5, width=32, height=32) if video else None
        if tones:
            layout = {1: "mono", 2: "stereo", 6: "5.1", 8: "7.1"}[len(tones)]
            stream = container.add_stream(codec, rate=rate, layout=layout)
            waves = 8000 * np.sin(2 * np.pi * np.outer(np.arange(rate * seconds) / rate, tones))
            frame = av.AudioFrame.from_ndarray(waves.astype(np.int16).reshape(1, -1), "s16", layout)
            frame.sample_rate, frame.pts = rate, 0
            container.mux([*stream.encode(frame), *stream.encode(None)])
        if picture:
            container.mux([*picture.encode(av.VideoFrame(32, 32)), *picture.encode(None)])
    return file


def pitch(samples):
    return np.abs(np.fft.rfft(samples, 16_000)).argmax()


@pytest.mark.parametrize(
    ("form", "codec", "rate", "video"),
    [
        ("wav", "pcm_u8", 8000, False),
        ("wav", "pcm_mulaw", 8000, False),
        ("wav", "pcm_s24le", 96_000, False),
        ("wav", "pcm_f32le", 44_100, False),
        ("flac", "flac", 22_050, False),
        ("mp3", "libmp3lame", 44_100, False),
        ("ipod", "aac", 44_100, False),
        ("ogg", "libopus", 48_000, False),
        ("webm", "libopus", 48_000, False),
        ("mp4", "aac", 48_000, True),
    ],
)
def test_every_format_gives_each_channel_at_its_pitch_and_length(form, codec, rate, video):
    file = encoded(form, codec, rate, [440, 1000], video=video)
    info = files.probe(file)
    assert (info.channels, info.seconds) == (2, pytest.approx(1, abs=0.1))
    left, right = (files.read_samples(file, channel=channel) for channel in (0, 1))
    assert (pitch(left), pitch(right)) == (440, 1000)
    assert len(left) == pytest.approx(16_000, abs=800)
    assert np.abs(files.read_samples(file) - (left / 2 + right / 2)).max() <= 1


@pytest.mark.parametrize("channels", [6, 8])
def test_surround_sound_keeps_its_last_channel(channels):
    file = encoded("wav", "pcm_s16le", 48_000, [300] * (channels - 1) + [700])
    assert pitch(files.read_samples(file, channel=channels - 1)) == 700


def test_joined_files_may_change_their_rate_and_channels():
    parts = [encoded("adts", "aac", 44_100, [440, 440]), encoded("adts", "aac", 44_100, [880])]
    samples = files.read_samples(io.BytesIO(b"".join(part.getvalue() for part in parts)))
    assert (pitch(samples[:15_000]), pitch(samples[-15_000:])) == (440, 880)


def test_the_content_decides_the_format_and_not_the_name(tmp_path):
    path = tmp_path / "concat:50%d.mp3"
    path.write_bytes(encoded("wav", "pcm_s16le", 16_000, [440]).getvalue())
    assert pitch(files.read_samples(path)) == 440


def test_a_video_without_sound_says_so():
    with pytest.raises(InputError, match=r"film\.mp4: it has no audio track"):
        files.probe(encoded("mp4", None, 0, [], video=True), "film.mp4")


def test_one_silent_channel_is_named_and_the_other_is_read():
    file = encoded("flac", "flac", 16_000, [440, 0])
    with pytest.raises(files.SilentAudio, match="channel 2 is silent"):
        files.read_samples(file, channel=1)
    with pytest.raises(InputError, match="no channel 3, only 2"):
        files.read_samples(file, channel=2)
    assert pitch(files.read_samples(file, channel=0)) == 440


def test_flac_is_lossless_and_repeatable(speech):
    data = files.flac_bytes(speech)
    assert np.array_equal(files.read_samples(io.BytesIO(data)), speech)
    assert data == files.flac_bytes(speech)


def test_quiet_and_loud_speech_play_at_the_same_level(speech):
    quiet = speech // 30
    clicked = quiet.copy()
    clicked[100:110] = 32_000
    played = [files.playback_bytes(samples) for samples in (speech, quiet, clicked)]
    levels = [files.read_samples(io.BytesIO(data))[2000:].std() for data in played]
    assert max(levels) < 1.1 * min(levels)
    assert 1000 < levels[0] < 4000
    assert av.open(io.BytesIO(played[0])).format.name == "mp3"
