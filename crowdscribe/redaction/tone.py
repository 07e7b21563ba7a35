"""The tone that takes the place of hidden speech."""

from collections.abc import Iterable

import numpy as np

from crowdscribe.audio.samples import SAMPLE_RATE, Samples, Seconds

MARGIN: Seconds = 0.15  # on either side, for the error in a word's times
_HERTZ = 440
_LEAST_LEVEL, _MOST_LEVEL = 300, 3000
_FADE = SAMPLE_RATE // 200


def toned_parts(
    stretches: Iterable[tuple[Seconds, Seconds]], start: Seconds, seconds: Seconds
) -> list[tuple[int, int]]:
    """The samples to replace, in a sound that begins at `start`. In order, and none touch."""
    parts: list[tuple[int, int]] = []
    for first, last in sorted(stretches):
        low = round(max(first - MARGIN - start, 0) * SAMPLE_RATE)
        high = round(min(last + MARGIN - start, seconds) * SAMPLE_RATE)
        if low < high:
            if parts and low <= parts[-1][1]:
                low, high = parts[-1][0], max(high, parts.pop()[1])
            parts.append((low, high))
    return parts


def with_tone(samples: Samples, parts: Iterable[tuple[int, int]]) -> Samples:
    """Nothing of the speech is left under it, not even how loud it was."""
    toned, parts = samples.copy(), list(parts)
    for low, high in parts:
        toned[low:high] = 0
    # As loud as the rest, which a player brings up to one level.
    level = np.clip(toned.std() if len(toned) else 0, _LEAST_LEVEL, _MOST_LEVEL)
    for low, high in parts:
        steps = np.arange(len(toned[low:high]))
        fade = np.minimum(np.minimum(steps, steps[::-1]) / _FADE, 1)
        toned[low:high] = level * fade * np.sin(2 * np.pi * _HERTZ / SAMPLE_RATE * steps)
    return toned
