"""Names for the arrays that the speech modules exchange."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Samples = NDArray[np.int16]  # one channel at SAMPLE_RATE
Seconds = float

SAMPLE_RATE = 16_000


class StoredAudio(NamedTuple):
    """Samples that are read only when they are needed."""

    read: Callable[[], Samples]
    # cached(name, make) may keep what is derived from them, so that it is made only once.
    cached: Callable[[str, Callable[[], bytes]], bytes] = lambda _, make: make()


Audio = Samples | StoredAudio


def samples_of(audio: Audio) -> Samples:
    return audio.read() if isinstance(audio, StoredAudio) else audio
