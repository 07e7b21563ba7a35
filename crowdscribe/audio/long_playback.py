"""A whole recording as MP3 in which any moment lies at a known byte, and its waveform.

The bit rate is constant and no frame borrows from another. So a player can seek in it exactly,
and a stretch can be covered by putting other frames in its place.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import av
import numpy as np

from crowdscribe.audio.samples import SAMPLE_RATE, Samples

PEAKS_A_SECOND = 50
FRAME_BYTES = 216
FRAME_SECONDS = 576 / SAMPLE_RATE
_BIT_RATE = 48_000
_CODEC_DELAY = 1105  # samples
_BLOCK = 4 * SAMPLE_RATE
_FULL_SCALE = 32_767
_MAX_GAIN = 30
_MAX_RISE = 1.5  # from one block to the next, so that the noise in a pause does not swell
_TONE_HERTZ = 1000  # A frame holds a whole number of its cycles.


def levelled(blocks: Iterable[Samples]) -> Iterator[Samples]:
    """At an even loudness, in blocks of a few seconds."""
    gain = 0.0
    for block in _regrouped(blocks):
        wanted = min(0.6 * _FULL_SCALE / max(np.quantile(np.abs(block / 1), 0.999), 1), _MAX_GAIN)
        before, gain = gain or wanted, min(wanted, gain * _MAX_RISE or wanted)
        gains = np.interp(np.arange(len(block)), [0, SAMPLE_RATE // 20], [before, gain])
        yield (block * gains).clip(-_FULL_SCALE, _FULL_SCALE).astype(np.int16)


def peaks_of(samples: Samples) -> bytes:
    """From 0 to 255, by the square root, so that quiet words show."""
    step = SAMPLE_RATE // PEAKS_A_SECOND
    sizes = np.pad(np.abs(samples / _FULL_SCALE), (0, -len(samples) % step)).reshape(-1, step)
    return bytes((255 * np.sqrt(sizes.max(axis=1))).astype(np.uint8))


def mp3_frames(blocks: Iterable[Samples]) -> Iterator[bytes]:
    codec: Any = av.CodecContext.create("libmp3lame", "w")
    codec.sample_rate, codec.layout, codec.format = SAMPLE_RATE, "mono", "s16p"
    codec.bit_rate, codec.options = _BIT_RATE, {"reservoir": "0", "compression_level": "7"}
    early = _CODEC_DELAY  # With no header to say so, a player does not take the delay off.
    for block in blocks:
        block, early = block[early:], max(early - len(block), 0)
        if len(block):
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block)[None], "s16p", "mono")
            frame.sample_rate = SAMPLE_RATE
            yield b"".join(map(bytes, codec.encode(frame)))
    yield b"".join(map(bytes, codec.encode(None)))


def covered(mp3: bytes, offset: int, spans: Iterable[tuple[float, float]], *, tone: bool) -> bytes:
    """Whole frames from this byte on, with a tone or silence over these seconds."""
    frames = np.frombuffer(mp3, np.uint8).reshape(-1, FRAME_BYTES).copy()
    for start, end in spans:
        # A frame's sound reaches into its neighbours'.
        first, stop = int(start / FRAME_SECONDS) - 2, int(end / FRAME_SECONDS) + 2
        first, stop = (max(at - offset // FRAME_BYTES, 0) for at in (first, stop))
        frames[first:stop] = np.frombuffer(_steady_frame(tone), np.uint8)
    return frames.tobytes()


@cache
def _steady_frame(tone: bool) -> bytes:
    wave = np.sin(2 * np.pi * _TONE_HERTZ * np.arange(SAMPLE_RATE) / SAMPLE_RATE)
    frames = b"".join(mp3_frames([(0.1 * _FULL_SCALE * tone * wave).astype(np.int16)]))
    return frames[10 * FRAME_BYTES : 11 * FRAME_BYTES]


def _regrouped(blocks: Iterable[Samples]) -> Iterator[Samples]:
    held = np.zeros(0, np.int16)
    for block in blocks:
        held = np.concatenate([held, block])
        while len(held) >= _BLOCK:
            yield held[:_BLOCK]
            held = held[_BLOCK:]
    if len(held):
        yield held
