"""Sound of any length, for any engine: cut at its pauses, or heard as if it were live."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from crowdscribe.audio.samples import SAMPLE_RATE, Samples, Seconds
from crowdscribe.audio.segmentation import segment_blocks
from crowdscribe.engines.interface import Hypothesis, PartialHypothesis, Recogniser, SpeechModel

BLOCK = SAMPLE_RATE // 4  # samples: as often as captions are updated


def recognise_recording(
    recogniser: Recogniser, sound: Iterable[Samples], longest_whole: Seconds = 40
) -> Hypothesis:
    """A long one is cut at its pauses as it is read."""
    blocks, opening = iter(sound), np.zeros(0, np.int16)
    for block in blocks:
        opening = np.concatenate([opening, block])
        if len(opening) > longest_whole * SAMPLE_RATE:
            break
    else:
        return recogniser.recognise(opening)
    language, words, missed = recogniser.recognise(opening[:0]).language, [], 0.0
    for clip in segment_blocks(chain([opening], blocks)):
        heard = recogniser.recognise(clip.samples)
        missed += heard.missed
        words += [
            word._replace(start=clip.start + word.start, end=clip.start + word.end)
            for word in heard.words
        ]
    return Hypothesis(language, words, missed)


def in_blocks(sound: Iterable[Samples]) -> Iterator[tuple[Seconds, Samples]]:
    """A recording as it would arrive live: each block with the time of its start."""
    rest, done = np.zeros(0, np.int16), 0
    for samples in sound:
        rest = np.concatenate([rest, samples])
        while len(rest) >= BLOCK:
            yield done / SAMPLE_RATE, rest[:BLOCK]
            rest, done = rest[BLOCK:], done + BLOCK
    if len(rest):
        yield done / SAMPLE_RATE, rest


def listen(model: SpeechModel, sound: Iterable[Samples]) -> Iterator[PartialHypothesis]:
    listener = model.listener()
    for start, samples in in_blocks(sound):
        yield listener.hear(start, samples)
    yield listener.finish()
