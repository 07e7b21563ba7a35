"""Sound of any length, for any engine: cut at its pauses, or heard as if it were live."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from crowdscribe.audio.samples import SAMPLE_RATE, Samples, Seconds
from crowdscribe.audio.segmentation import segment_blocks
from crowdscribe.engines.interface import DraftingModel, Hypothesis, PartialHypothesis, Recogniser
from crowdscribe.engines.threads import map_in_threads

_LONGEST_WHOLE: Seconds = 40
BLOCK = SAMPLE_RATE // 4  # samples: as often as captions are updated


class _Piece(NamedTuple):
    start: Seconds
    samples: Samples
    is_last: bool


def recognise_recording(
    recogniser: Recogniser, sound: Iterable[Samples], longest_whole: Seconds = _LONGEST_WHOLE
) -> Hypothesis:
    """A long one is cut at its pauses as it is read."""
    return next(recognise_recordings(recogniser, [sound], 1, longest_whole))


def recognise_recordings(
    recogniser: Recogniser,
    sounds: Iterable[Iterable[Samples]],
    threads: int,
    longest_whole: Seconds = _LONGEST_WHOLE,
) -> Iterator[Hypothesis]:
    """In order. The threads share the clips of all of them, and only a few clips are held."""

    def hear(piece: _Piece) -> tuple[_Piece, Hypothesis]:
        return piece, recogniser.recognise(piece.samples)

    pieces = (piece for sound in sounds for piece in _pieces(sound, longest_whole))
    words, missed = [], 0.0
    for (start, _, is_last), heard in map_in_threads(hear, pieces, threads):
        words += [one._replace(start=start + one.start, end=start + one.end) for one in heard.words]
        missed += heard.missed
        if is_last:
            yield Hypothesis(heard.language, words, missed)
            words, missed = [], 0.0


def _pieces(sound: Iterable[Samples], longest_whole: Seconds) -> Iterator[_Piece]:
    blocks, opening = iter(sound), np.zeros(0, np.int16)
    for block in blocks:
        opening = np.concatenate([opening, block])
        if len(opening) > longest_whole * SAMPLE_RATE:
            for clip in segment_blocks(chain([opening], blocks)):
                yield _Piece(clip.start, clip.samples, is_last=False)
            opening = opening[:0]
            break
    yield _Piece(0, opening, is_last=True)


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


def listen(
    model: DraftingModel, sound: Iterable[Samples], terms: Sequence[str] = ()
) -> Iterator[PartialHypothesis]:
    listener = model.listener()
    listener.steer(terms)
    for start, samples in in_blocks(sound):
        yield listener.hear(start, samples)
    yield listener.finish()
