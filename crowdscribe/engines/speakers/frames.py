"""What is kept of each 10 ms of a recording as it is read: 30 MB an hour."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft

from crowdscribe.audio.samples import SAMPLE_RATE, Floats, Integers, Samples, Seconds
from crowdscribe.audio.segmentation import SPEECH_THRESHOLD
from crowdscribe.audio.voice_activity import STEP, Detector, Owned

HOP = 160  # samples
BANDS = 40
_SPAN = 400
_FLOOR = 1e-10  # of a band's power


class Speech(NamedTuple):
    """A recording's frames of speech, with the pauses taken out."""

    places: Integers  # each frame's number in the whole recording
    bands: Floats  # logarithms of power, on the encoder's mel scale
    probabilities: list[float]  # of speech, in each of the detector's steps
    length: int  # of the recording, in samples


def read_speech(
    blocks: Iterable[Samples], progress: Callable[[Seconds], object], owned: Owned | None = None
) -> Speech:
    detector, filters = Detector(owned=owned), _mel_filters()
    window = np.hanning(_SPAN + 1)[:-1].astype(np.float32) / 32_768
    probabilities: list[float] = []
    rows, length = bytearray(), 0
    unjudged, unframed = np.zeros(0, np.int16), np.zeros((_SPAN - HOP) // 2, np.int16)
    for block in blocks:
        length += len(block)
        unjudged, unframed = np.concatenate([unjudged, block]), np.concatenate([unframed, block])
        whole = len(unjudged) // STEP * STEP
        probabilities += map(detector.judge, unjudged[:whole].reshape(-1, STEP))
        unjudged = unjudged[whole:]
        if len(unframed) >= _SPAN:
            frames = sliding_window_view(unframed, _SPAN)[::HOP].astype(np.float32)
            frames -= frames.mean(axis=1, keepdims=True)
            powers = np.abs(rfft(frames * window)) ** 2 @ filters
            rows += np.log(powers + _FLOOR).astype(np.float16).tobytes()
            unframed = unframed[len(frames) * HOP :]
        progress(length / SAMPLE_RATE)
    bands = np.frombuffer(rows, np.float16).reshape(-1, BANDS)
    spoken = np.array([*probabilities, 0]) >= SPEECH_THRESHOLD
    places = np.flatnonzero(spoken[np.arange(len(bands)) * HOP // STEP])
    return Speech(places, bands[places], probabilities, length)


def _mel_filters() -> Floats:
    """Slaney's: triangles of equal area, evenly spaced up to 1 kHz and in ratio above."""
    ratio = 6.4 ** (1 / 27)
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / np.log(ratio), BANDS + 2)
    corners = np.where(mels < 15, mels * 1000 / 15, 1000 * ratio ** (mels - 15))
    hertz = np.fft.rfftfreq(_SPAN, 1 / SAMPLE_RATE)
    filters = [
        np.interp(hertz, three, [0, 2 / (three[2] - three[0]), 0])
        for three in sliding_window_view(corners, 3)
    ]
    return np.array(filters, np.float32).T
