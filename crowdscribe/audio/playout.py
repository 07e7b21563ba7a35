"""Decoded frames as a player sounds them: on the file's own clock, and in one channel."""

from collections.abc import Iterable, Iterator
from itertools import chain

import av
import numpy as np
from av.container import InputContainer

from crowdscribe.audio.samples import SAMPLE_RATE, Floats, Seconds

_BLOCK_SAMPLES = 4 * SAMPLE_RATE
# In the other formats, a frame's time is only a count of the samples before it.
_TIMED_FORMATS = ("asf", "avi", "flv", "matroska", "mov", "mpeg", "ogg")
_SHORTEST_GAP: Seconds = 0.1  # Less is a codec's delay, or a recorder's jitter.
_LONGEST_OVERLAP: Seconds = 1  # More is a clock that starts again, in files that were joined.
_OPPOSED = -0.3  # the correlation below which a channel is taken to be wired backwards


def origin(container: InputContainer) -> Seconds:
    """The timestamp that a player shows as 0:00."""
    return (container.start_time or 0) / av.time_base


def with_gaps(
    container: InputContainer, frames: Iterable[av.AudioFrame]
) -> Iterator[av.AudioFrame | Seconds]:
    """The frames, with the length of each silence that their timestamps leave before them."""
    if not container.format.name.startswith(_TIMED_FORMATS):
        yield from frames
        return
    due = origin(container)
    end = due + container.duration / av.time_base if container.duration else np.inf
    for frame in frames:
        time = frame.time
        if time is not None and time <= end:  # One past the end is damaged.
            if time - due >= _SHORTEST_GAP:
                yield time - due
                due = time
            elif due - time > _LONGEST_OVERLAP:
                due = time
        due += frame.samples / frame.sample_rate
        yield frame


def resampled(pieces: Iterable[av.AudioFrame | Seconds]) -> Iterator[Floats]:
    """Blocks at 16 kHz, with a column for each channel."""
    resampler, form = None, None
    for piece in chain(pieces, [0.0]):
        frame = piece if isinstance(piece, av.AudioFrame) else None
        # The form can change part-way, in files that were joined.
        new_form = frame and (frame.format.name, frame.layout.name, frame.sample_rate)
        if resampler and new_form != form:
            yield from map(_columns, resampler.resample(None))
            resampler = None
        if isinstance(piece, av.AudioFrame):
            if resampler is None:
                resampler = av.AudioResampler("flt", piece.layout, SAMPLE_RATE, _BLOCK_SAMPLES)
                form = new_form
            piece.pts = None
            yield from map(_columns, resampler.resample(piece))
        else:
            for left in range(round(piece * SAMPLE_RATE), 0, -_BLOCK_SAMPLES):
                yield np.zeros((min(left, _BLOCK_SAMPLES), 1), np.float32)


def _columns(block: av.AudioFrame) -> Floats:
    channels: Floats = np.nan_to_num(block.to_ndarray().reshape(block.samples, -1)).clip(-8, 8)
    return channels


def mixed(blocks: Iterable[Floats]) -> Iterator[Floats]:
    """The mean of the channels, with any that would cancel those before it turned over."""
    covariance = np.zeros((0, 0))
    for block in blocks:
        count = block.shape[1]
        if count == 1:
            yield block[:, 0]
            continue
        centred = block - block.mean(axis=0)
        # The past counts for something, so that a pause does not turn a channel back.
        covariance = centred.T @ centred + (covariance / 2 if len(covariance) == count else 0)
        signs = np.zeros(count, np.float32)
        for channel in range(count):
            power = max(signs @ covariance @ signs * covariance[channel, channel], 0)
            signs[channel] = -1 if signs @ covariance[channel] < _OPPOSED * power**0.5 else 1
        yield block @ signs / count
