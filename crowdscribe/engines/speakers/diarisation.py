"""A recording's clips, each with one speaker.

clips = speaker_clips(stream_samples(Path("visit.mp3")), count=2)
"""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from crowdscribe.audio.samples import SAMPLE_RATE, Floats, Integers, Samples, Seconds
from crowdscribe.audio.segmentation import spans_between
from crowdscribe.audio.voice_activity import STEP, Owned
from crowdscribe.engines.speakers.clustering import label_ticks
from crowdscribe.engines.speakers.evidence import TICK, WINDOW, WINDOW_HOP, Background
from crowdscribe.engines.speakers.frames import HOP, Speech, read_speech
from crowdscribe.engines.speakers.resegmentation import Voices, best_path

SHORTEST_TO_TELL = 2 * WINDOW * TICK  # frames of speech. Less is all given to one speaker.
# The voices of a long recording are learned from 120 pieces of 10 seconds, spread over it.
_PIECES, _PIECE_TICKS = 120, 100
_WINDOWS_AT_ONCE = 64
_READING_SHARE = 0.3  # of the work
_NEAR_PAUSE, _PAUSE = 50, 20  # frames


class SpeakerClip(NamedTuple):
    start: Seconds
    end: Seconds
    speaker: int  # from 0, in order of appearance


def speaker_clips(
    blocks: Iterable[Samples],
    count: int | None = None,
    seconds: Seconds | None = None,
    progress: Callable[[float], object] = lambda _: None,
    owned: Owned | None = None,
) -> list[SpeakerClip]:
    """Without a `count`, it is found. `progress` is told the share done, of about `seconds`."""
    speech = read_speech(
        blocks, lambda read: progress(_READING_SHARE * min(read / (seconds or np.inf), 1)), owned
    )
    if count == 1 or len(speech.places) < SHORTEST_TO_TELL:
        return clips_of(speech, np.zeros(1, int))
    embeddings = embeddings_of(
        speech, lambda share: progress(_READING_SHARE + (1 - _READING_SHARE) * share)
    )
    return clips_of(speech, speakers_of_ticks(speech, embeddings, count))


def embeddings_of(speech: Speech, progress: Callable[[float], object]) -> Floats:
    from crowdscribe.engines.speakers.encoder import embed

    windows = sliding_window_view(speech.bands, WINDOW * TICK, axis=0)[:: WINDOW_HOP * TICK]
    batches = []
    for first in range(0, len(windows), _WINDOWS_AT_ONCE):
        batches.append(embed(windows[first : first + _WINDOWS_AT_ONCE].transpose(0, 2, 1).copy()))
        progress(first / len(windows))
    return np.concatenate(batches)


def speakers_of_ticks(speech: Speech, embeddings: Floats, count: int | None) -> Integers:
    ticks = sample = np.arange(len(speech.places) // TICK)
    if len(ticks) > _PIECES * _PIECE_TICKS:
        firsts = np.linspace(0, len(ticks) - _PIECE_TICKS, _PIECES).astype(int)
        sample = (firsts[:, None] + np.arange(_PIECE_TICKS)).ravel()
    background = Background(speech, embeddings, sample)
    evidence = background.evidence(sample)
    labels = label_ticks(evidence, count, background.is_narrow)
    if len(sample) == len(ticks):
        return labels
    voices, fits, pauses = Voices.of(evidence, labels), [], []
    for part in np.array_split(ticks, len(ticks) // len(sample) + 1):
        evidence = background.evidence(part)
        fits.append(voices.fits(evidence))
        pauses.append(evidence.after_pause)
    return best_path(np.concatenate(fits), np.concatenate(pauses))


def clips_of(speech: Speech, labels: Integers) -> list[SpeakerClip]:
    """Each turn is cut at its own pauses, so that no clip's padding reaches into the next."""
    firsts = (np.flatnonzero(np.diff(labels)) + 1).tolist()
    changes = np.maximum.accumulate([0, *(_change_near(speech, tick * TICK) for tick in firsts)])
    turns: list[tuple[int, int]] = []
    for (start, end), label in zip(
        pairwise([*changes.tolist(), speech.length]), labels[[0, *firsts]].tolist(), strict=True
    ):
        if start < end and (not turns or turns[-1][1] != label):
            turns.append((start, label))
    numbers: dict[int, int] = {}
    return [
        SpeakerClip(start / SAMPLE_RATE, end / SAMPLE_RATE, numbers.setdefault(label, len(numbers)))
        for (begins, label), (ends, _) in pairwise([*turns, (speech.length, 0)])
        for start, end in spans_between(speech.probabilities, begins, ends)
    ]


def _change_near(speech: Speech, frame: int) -> int:
    """In samples: the middle of a pause that is close by, or else the quietest moment."""
    first = max(frame - _NEAR_PAUSE, 0)
    places = speech.places[first : frame + _NEAR_PAUSE]
    if len(pauses := np.flatnonzero(np.diff(places) > _PAUSE)):
        before = pauses[np.abs(first + pauses + 1 - frame).argmin()]
        place = (places[before] + 1 + places[before + 1]) / 2
    else:
        near = slice(frame - TICK, frame + TICK)
        place = speech.places[near][speech.bands[near].max(axis=1).argmin()]
    return round(float(place) * HOP / STEP) * STEP
