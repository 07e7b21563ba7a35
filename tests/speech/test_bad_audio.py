import contextlib
import io
import socket
import wave

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe.audio import files
from crowdscribe.errors import InputError

NOISE = np.random.default_rng(0).integers(-3000, 3000, 48_000).astype(np.int16)


def wav_bytes(samples):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, 16_000, 0, "NONE", ""))
        writer.writeframes(samples.tobytes())
    return file.getvalue()


FILES = [wav_bytes(NOISE), files.flac_bytes(NOISE), files.playback_bytes(NOISE)]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "the file is empty"),
        (b"clip\ttext\n" * 50, "not an audio or video file"),
        (FILES[0][:20], "damaged"),
        (wav_bytes(NOISE[:0]), "the recording is empty"),
        (wav_bytes(NOISE * 0), "the recording is silent"),
        (wav_bytes(NOISE % 2), "the recording is silent"),
        (FILES[1][: len(FILES[1]) // 2], "cut short"),
    ],
    ids=["empty", "text", "half a header", "no samples", "zeros", "dither", "half a download"],
)
def test_the_message_names_the_file_and_the_cause(data, cause):
    with pytest.raises(InputError, match=rf"^talk\.wav: .*{cause}"):
        files.read_samples(io.BytesIO(data), "talk.wav")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{}\n#EXT-X-ENDLIST\n"),
        ("list.ffconcat", "ffconcat version 1.0\nfile other.mp3\n"),
    ],
)
def test_a_playlist_does_not_play_the_file_that_it_names(tmp_path, monkeypatch, name, text):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.mp3").write_bytes(FILES[2])
    (tmp_path / name).write_text(text.format(tmp_path / "other.mp3"))
    with pytest.raises(InputError, match="not an audio or video file"):
        files.read_samples(tmp_path / name)


@pytest.mark.parametrize(
    "text",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{}\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile {}\n",
        '<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011"><Period><AdaptationSet>'
        '<Representation mimeType="audio/mp4"><BaseURL>{}</BaseURL></Representation>'
        "</AdaptationSet></Period></MPD>",
    ],
    ids=["hls", "concat", "dash"],
)
def test_a_playlist_opens_no_connection(text):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        playlist = text.format(f"http://127.0.0.1:{server.getsockname()[1]}/talk.mp3")
        with pytest.raises(InputError, match="not an audio or video file"):
            files.read_samples(io.BytesIO(playlist.encode()), "talk.m3u8")
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_recording_past_the_limit_is_refused_from_its_header(monkeypatch):
    monkeypatch.setattr(files, "MAX_SECONDS", 2)
    with pytest.raises(InputError, match="longer than the limit"):
        files.probe(io.BytesIO(FILES[0]))


def test_a_clip_past_its_limit_is_not_held_in_memory(monkeypatch):
    monkeypatch.setattr(files, "MAX_CLIP_SECONDS", 2)
    with pytest.raises(InputError, match="too long for one clip"):
        files.read_samples(io.BytesIO(FILES[0]))


def test_a_wav_whose_recorder_died_gives_what_it_holds():
    samples = files.read_samples(io.BytesIO(FILES[0][: 44 + 32_000]))
    assert np.array_equal(samples, NOISE[:16_000])


@given(
    st.sampled_from(FILES),
    st.lists(st.tuples(st.integers(0, 200), st.integers(0, 255)), max_size=4),
    st.integers(0, 30_000),
)
def test_mangled_audio_gives_samples_or_a_message(data, changes, length):
    mangled = bytearray(data)
    for position, value in changes:
        mangled[position] = value
    with contextlib.suppress(InputError):
        assert files.read_samples(io.BytesIO(mangled[:length])).dtype == np.int16
