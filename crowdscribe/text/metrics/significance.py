"""How far an error rate can be trusted. Clips are resampled, since errors cluster within them.

Intervals follow Bisani and Ney, "Bootstrap estimates for confidence intervals in ASR performance
evaluation" (2004). The test is the paired permutation test.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 10_000
_DRAWS_AT_ONCE = 2_000_000


@dataclass(frozen=True, slots=True)
class Interval:
    """A rate, as a fraction, and its 95% interval."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class PairedTest:
    """The first system's rate minus the other's, and the two-sided chance of so large a gap."""

    difference: Interval
    p_value: float


def rate_interval(errors: Sequence[int], totals: Sequence[int], seed: int = 0) -> Interval:
    """For WER, give each clip's errors and reference words; for SER, 0 or 1 and 1."""
    # Sorted, so that the order of the clips does not change what a seed draws.
    clips = np.array(sorted(zip(errors, totals, strict=True)), np.int64).reshape(-1, 2)
    generator = np.random.default_rng(seed)
    rates = []
    for resamples in _batches(len(clips)):
        drawn = generator.integers(max(1, len(clips)), size=(resamples, len(clips)))
        rates.append(_rate(clips[drawn, 0], clips[drawn, 1]))
    low, high = np.percentile(np.concatenate(rates), [2.5, 97.5])
    return Interval(float(_rate(clips[:, 0], clips[:, 1])), float(low), float(high))


def paired_test(
    errors: Sequence[int], other_errors: Sequence[int], totals: Sequence[int], seed: int = 0
) -> PairedTest:
    """Compares two systems on the same clips, given in the same order."""
    differences = [ours - theirs for ours, theirs in zip(errors, other_errors, strict=True)]
    gaps = np.sort(np.abs([difference for difference in differences if difference]))
    generator = np.random.default_rng(seed)
    as_large = 0
    for resamples in _batches(len(gaps)):
        signs = generator.choice([-1, 1], size=(resamples, len(gaps)))
        as_large += int((np.abs(signs @ gaps) >= abs(sum(differences))).sum())
    return PairedTest(rate_interval(differences, totals, seed), (as_large + 1) / (RESAMPLES + 1))


def _batches(clips: int) -> Iterator[int]:
    size = max(1, _DRAWS_AT_ONCE // max(1, clips))
    return (min(size, RESAMPLES - done) for done in range(0, RESAMPLES, size))


def _rate(errors: NDArray[np.int64], totals: NDArray[np.int64]) -> NDArray[np.float64]:
    rates: NDArray[np.float64] = errors.sum(axis=-1) / np.maximum(totals.sum(axis=-1), 1)
    return rates
