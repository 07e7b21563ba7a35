"""Any recording as 16 kHz samples, and samples as files to store and to play."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from crowdscribe.audio import playout
from crowdscribe.audio.samples import SAMPLE_RATE, Floats, Samples, Seconds
from crowdscribe.errors import InputError

Source = Path | IO[bytes]

MAX_SECONDS = 12 * 3600
MAX_CLIP_SECONDS = 3600
MAX_CHANNELS = 32
_FULL_SCALE = 32_768
_SILENT_PEAK = 3  # dither alone stays within this
_DAMAGED_SHARE = 0.05
_PLAYBACK_RMS = 0.1 * _FULL_SCALE
_PLAYBACK_PEAK = 0.95 * _FULL_SCALE
_MAX_GAIN = 100

# Formats that hold their own audio. Playlists and scripts, which name other files, are absent,
# and with no protocol allowed, nothing can be opened but the file object that we pass.
_ONLY_THIS_FILE = {
    "format_whitelist": "aac,ac3,aiff,amr,asf,au,avi,caf,flac,flv,matroska,mov,mp3,mpeg,mpegts,"
    "nistsphere,ogg,w64,wav,wv",
    "protocol_whitelist": "none",
}
# Before version 19, PyAV fails on a tag that is not UTF-8 unless it is told otherwise.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}


class SilentAudio(InputError):
    """Digital silence, which in one channel of several need not stop the others."""


@dataclass(frozen=True, slots=True)
class AudioInfo:
    seconds: Seconds | None  # None where the header does not say, as in a browser's recording
    channels: int


def source_name(source: Source, name: str | None = None) -> str:
    """What messages call a recording."""
    if isinstance(source, Path):
        return name or str(source)
    return name or str(getattr(source, "name", "the recording"))


def probe(source: Source, name: str | None = None) -> AudioInfo:
    """What the header says. Damage further in shows only when the samples are read."""
    with _open(source, source_name(source, name)) as (_, _, info):
        return info


def read_samples(
    source: Source,
    name: str | None = None,
    channel: int | None = None,
    allow_silence: bool = False,
) -> Samples:
    """A whole clip in memory."""
    samples = bytearray()
    for block in stream_samples(source, name, channel, allow_silence):
        samples += block.tobytes()
        if len(samples) > MAX_CLIP_SECONDS * SAMPLE_RATE * block.itemsize:
            limit = f"{MAX_CLIP_SECONDS // 60} minutes"
            raise InputError(f"{source_name(source, name)}: too long for one clip (over {limit})")
    return np.frombuffer(samples, np.int16)


def stream_samples(
    source: Source,
    name: str | None = None,
    channel: int | None = None,
    allow_silence: bool = False,
) -> Iterator[Samples]:
    """Blocks of one channel (counted from 0), or of the mean of them all."""
    name = source_name(source, name)
    count, peak = 0, 0.0
    with _open(source, name) as (container, stream, info):
        if channel is not None and not 0 <= channel < info.channels:
            raise InputError(f"{name}: it has no channel {channel + 1}, only {info.channels}")
        for block in _blocks(container, stream, name, channel):
            count += len(block)
            _check_length(count / SAMPLE_RATE, name)
            peak = max(peak, float(np.abs(block).max()))
            yield _as_samples(block)
        promised = _exact_seconds(container, stream)
    if count / SAMPLE_RATE < 0.98 * promised - 0.5:
        heard = f"{count / SAMPLE_RATE:.0f} of its {promised:.0f} seconds"
        raise InputError(f"{name}: the file is cut short, after {heard}")
    if not allow_silence and count == 0:
        raise InputError(f"{name}: the recording is empty")
    if not allow_silence and peak <= _SILENT_PEAK:
        part = "the recording" if channel is None else f"channel {channel + 1}"
        raise SilentAudio(f"{name}: {part} is silent")


def stream_channels(source: Source, name: str | None = None) -> Iterator[Floats]:
    """Blocks with a column for each channel, at a full scale of 1."""
    name, count = source_name(source, name), 0
    with _open(source, name) as (container, stream, info):
        for block in _played(container, stream, name):
            count += len(block)
            _check_length(count / SAMPLE_RATE, name)
            yield block[:, np.minimum(np.arange(info.channels), block.shape[1] - 1)]


def resample(samples: Samples, rate: int) -> Samples:
    if rate == SAMPLE_RATE:
        return np.ascontiguousarray(samples, np.int16)
    resampler = av.AudioResampler("s16", "mono", rate)
    frames = [*resampler.resample(_frame(samples)), *resampler.resample(None)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames]).astype(np.int16)


def flac_bytes(samples: Samples) -> bytes:
    return _encode(samples, "flac", "flac")


def flac_samples(content: bytes) -> Samples:
    """The inverse of `flac_bytes`. Our own files need none of the care that others' do."""
    with av.open(io.BytesIO(content), "r", format="flac") as container:
        blocks = (bytes(one.planes[0])[: 2 * one.samples] for one in container.decode(audio=0))
        return np.frombuffer(b"".join(blocks), np.int16)


def playback_bytes(samples: Samples) -> bytes:
    """MP3, which every browser plays, with the speech at about -20 dB of full scale."""
    levelled = _as_samples(samples * _playback_gain(samples))
    # A transcriber may be waiting. This level takes under half the time, and adds no more noise.
    return _encode(levelled, "mp3", "libmp3lame", 48_000, compression_level="7")


@contextmanager
def _open(source: Source, name: str) -> Iterator[tuple[InputContainer, av.AudioStream, AudioInfo]]:
    with ExitStack() as stack:
        if isinstance(source, Path):
            if not source.is_file():
                raise InputError(f"{name}: no such file")
            source = stack.enter_context(source.open("rb"))
        if source.seek(0, io.SEEK_END) == 0:
            raise InputError(f"{name}: the file is empty")
        container = stack.enter_context(_container(source, name))
        if not container.streams.audio:
            raise InputError(f"{name}: it has no audio track")
        track = 0
        if len(container.streams.audio) > 1:
            track = _track_to_play(container, source, name)
            container = stack.enter_context(_container(source, name))
        stream = container.streams.audio[track]
        codec = stream.codec_context
        if codec is None or not codec.channels or not codec.sample_rate:
            raise InputError(f"{name}: its audio is damaged, or in an unknown encoding")
        if codec.channels > MAX_CHANNELS:
            raise InputError(f"{name}: it has more than the limit of {MAX_CHANNELS} channels")
        seconds = container.duration / av.time_base if container.duration else None
        _check_length(seconds or 0, name)
        yield container, stream, AudioInfo(seconds, codec.channels)


def _container(file: IO[bytes], name: str) -> InputContainer:
    file.seek(0)
    try:
        container: InputContainer = av.open(
            _Unnamed(file), "r", container_options=_ONLY_THIS_FILE, **_ANY_TAGS
        )
    except av.FFmpegError:
        raise InputError(f"{name}: it is damaged, or not an audio or video file") from None
    return container


def _track_to_play(container: InputContainer, file: IO[bytes], name: str) -> int:
    """The default track. If that has no sound, the first that has."""
    streams = container.streams.audio
    tracks = sorted(
        range(len(streams)), key=lambda track: not streams[track].disposition & Disposition.default
    )
    for track in tracks:
        with _container(file, name) as trial, suppress(InputError):
            stream = trial.streams.audio[track]
            if stream.codec_context is None or stream.codec_context.channels > MAX_CHANNELS:
                continue
            for block in playout.resampled(_decoded(trial, stream, name)):
                if np.abs(block).max() * _FULL_SCALE > _SILENT_PEAK:
                    return track
    return tracks[0]


class _Unnamed(io.RawIOBase):
    """A file without its name, so that only its content decides how it is read."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        return self._file.read(size)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        try:
            return self._file.seek(offset, whence)
        except (OSError, ValueError, OverflowError):
            return -1  # A damaged header can point anywhere; FFmpeg handles a failed seek.

    def tell(self) -> int:
        return self._file.tell()


def _exact_seconds(container: InputContainer, stream: av.AudioStream) -> Seconds:
    """0 for formats whose length is a guess, or is left unset by a recorder that stopped."""
    if container.format.name.startswith(("flac", "mov")) and stream.duration and stream.time_base:
        end = ((stream.start_time or 0) + stream.duration) * stream.time_base
        return float(end) - playout.origin(container)
    return 0.0


def _check_length(seconds: Seconds, name: str) -> None:
    if seconds > MAX_SECONDS:
        raise InputError(f"{name}: it is longer than the limit of {MAX_SECONDS // 3600} hours")


def _decoded(
    container: InputContainer, stream: av.AudioStream, name: str
) -> Iterator[av.AudioFrame]:
    """As players do, pass over the odd bad packet, such as a tag or a last one cut short."""
    packets = bad_packets = 0
    try:
        for packet in container.demux(stream):
            packets += 1
            try:
                yield from packet.decode()
            except av.FFmpegError:
                bad_packets += 1
    except av.FFmpegError:
        raise InputError(f"{name}: the file is damaged or cut short") from None
    if bad_packets > max(_DAMAGED_SHARE * packets, 1) or 0 < bad_packets >= packets - 1:
        raise InputError(f"{name}: the file is damaged ({bad_packets} of {packets} packets)")


def _played(container: InputContainer, stream: av.AudioStream, name: str) -> Iterator[Floats]:
    return playout.resampled(playout.with_gaps(container, _decoded(container, stream, name)))


def _blocks(
    container: InputContainer, stream: av.AudioStream, name: str, channel: int | None
) -> Iterator[Floats]:
    blocks = _played(container, stream, name)
    if channel is None:
        blocks = playout.mixed(blocks)
    else:
        blocks = (block[:, min(channel, block.shape[1] - 1)] for block in blocks)
    return (block.clip(-1, 1) * _FULL_SCALE for block in blocks)


def _as_samples(values: Floats) -> Samples:
    return np.rint(values).clip(-_FULL_SCALE, _FULL_SCALE - 1).astype(np.int16)


def _playback_gain(samples: Samples) -> float:
    """Measured on the louder moments, so that neither pauses nor one click set the level."""
    step = SAMPLE_RATE // 20
    sizes = np.abs(samples.astype(np.float32))
    powers = (np.pad(sizes, (0, -len(sizes) % step)).reshape(-1, step) ** 2).mean(axis=1)
    if not powers.any():
        return 1.0
    loud = np.quantile(powers[powers > 0], 0.9)
    level = np.sqrt(powers[(powers > loud / 100) & (powers <= 4 * loud)].mean())
    peak = max(float(np.quantile(sizes, 0.9995)), 1.0)
    return min(float(_PLAYBACK_RMS / level), _PLAYBACK_PEAK / peak, _MAX_GAIN)


def _frame(samples: Samples) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples)[None], "s16", "mono")
    frame.sample_rate = SAMPLE_RATE
    return frame


def _encode(samples: Samples, form: str, codec: str, bit_rate: int = 0, **options: str) -> bytes:
    buffer = io.BytesIO()
    with av.open(buffer, "w", format=form, container_options={"fflags": "bitexact"}) as container:
        stream: Any = container.add_stream(codec, SAMPLE_RATE, options, layout="mono")
        stream.codec_context.bit_rate = bit_rate
        container.start_encoding()
        if len(samples):
            container.mux(stream.encode(_frame(samples)))
        container.mux(stream.encode(None))
    return buffer.getvalue()
