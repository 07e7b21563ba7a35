"""Whose channel each moment belongs to, where microphones hear each other."""

from collections.abc import Callable, Iterable

import numpy as np

from crowdscribe.audio.files import Source, probe, stream_channels
from crowdscribe.audio.samples import SAMPLE_RATE, Floats, Seconds
from crowdscribe.audio.voice_activity import STEP, Owned

# Lengths in steps.
_SMOOTHING = 3
_ECHO = 9  # Bleed comes a little late, and a room draws it out.
_SHORTEST = 4
_NEARBY = 16  # The detector still says "speech" this long after it.
# Ratios of power.
_OVER_NOISE = 4
_OVER_BLEED = 10
_STEP_OF_BITS = 1 / 32_768**2


def owned_steps(
    source: Source, name: str | None = None, progress: Callable[[Seconds], None] | None = None
) -> list[Owned]:
    """For each channel. It reads the whole recording."""
    powers = _step_powers(stream_channels(source, name), progress)
    if not powers.size:
        return [np.zeros(0, bool)] * probe(source, name).channels
    return _ownership(powers)


def _step_powers(blocks: Iterable[Floats], progress: Callable[[Seconds], None] | None) -> Floats:
    """A row for each channel, from blocks with a column for each."""
    powers, steps, rest = [], 0, None
    for block in blocks:
        block = block if rest is None else np.concatenate([rest, block])
        whole, rest = block[: len(block) // STEP * STEP], block[len(block) // STEP * STEP :]
        powers.append(whole.reshape(-1, STEP, block.shape[1]).var(axis=1))
        steps += len(powers[-1])
        if progress:
            progress(steps * STEP / SAMPLE_RATE)
    return np.concatenate(powers).T if powers else np.zeros((0, 0))


def _ownership(powers: Floats) -> list[Owned]:
    """A channel owns what is loudest on it, and what is too loud to be another's bleed."""
    # SciPy would be a quarter of the start of every process of the site.
    from scipy.ndimage import binary_dilation, binary_opening, maximum_filter1d, uniform_filter1d

    powers = uniform_filter1d(powers, _SMOOTHING).clip(min=0)
    held = maximum_filter1d(powers, _ECHO)
    loudest = np.arange(len(powers))[:, None] == held.argmax(axis=0)
    noise = np.quantile(powers, 0.05, axis=1, keepdims=True)
    audible = powers > _OVER_NOISE * (noise + _STEP_OF_BITS)
    bleed = np.zeros_like(powers)
    for speaker, leads in enumerate(loudest & audible):
        if leads.any():
            bleed += _leaks(held[:, leads], speaker)[:, None] * held[speaker]
    speaking = audible & (loudest | (powers > _OVER_BLEED * bleed))
    speaking = binary_opening(speaking, np.ones((1, _SHORTEST)))
    near = binary_dilation(speaking, np.ones((1, 2 * _NEARBY + 1)))
    others_near = near.sum(axis=0) > near
    return list(speaking | (loudest & ~others_near))


def _leaks(held: Floats, speaker: int) -> Floats:
    """The share of a speaker's power that each other channel gets while its own is silent."""
    shares: Floats = np.quantile(held / held[speaker], 0.15, axis=1)
    shares[speaker] = 0
    return shares
