"""The sound of new clips, read from their recording's file."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from crowdscribe.apps.corpus.models import Clip, Recording
from crowdscribe.audio.files import stream_samples
from crowdscribe.audio.samples import SAMPLE_RATE, Samples


def samples_of(recording: Recording, clips: Sequence[Clip]) -> Iterator[tuple[Clip, Samples]]:
    """Only one clip's length of sound is held."""
    for channel in {clip.channel for clip in clips}:
        own = sorted((clip for clip in clips if clip.channel == channel), key=lambda one: one.start)
        with recording.file.open("rb") as file:
            yield from _cut(own, stream_samples(file, recording.file_name, channel))


def _cut(clips: Sequence[Clip], blocks: Iterable[Samples]) -> Iterator[tuple[Clip, Samples]]:
    held, offset, rest = np.zeros(0, np.int16), 0, iter(blocks)
    for clip in clips:
        start, end = round(clip.start * SAMPLE_RATE), round(clip.end * SAMPLE_RATE)
        while True:
            passed = min(start - offset, len(held))
            held, offset = held[passed:], offset + passed
            if offset + len(held) >= end or (block := next(rest, None)) is None:
                break
            held = np.concatenate([held, block])
        yield clip, held[: end - offset]
