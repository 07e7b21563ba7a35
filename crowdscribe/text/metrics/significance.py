"""How far an error rate can be trusted. Clips are resampled, since errors cluster within them.

Intervals follow Bisani and Ney, "Bootstrap estimates for confidence intervals in ASR performance
evaluation" (2004). The test is the paired permutation test.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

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
    from scipy.stats import bootstrap  # It takes half a second to load.

    # Sorted, so that the order of the clips does not change what a seed draws.
    clips = np.array(sorted(zip(errors, totals, strict=True)), np.int64).reshape(-1, 2).T
    estimate = float(_rate(*clips))
    if len(errors) < 2:
        return Interval(estimate, estimate, estimate)
    found = bootstrap(clips, _rate, paired=True, method="percentile", **_draws(len(errors), seed))
    return Interval(estimate, *map(float, found.confidence_interval))


def paired_test(
    errors: Sequence[int], other_errors: Sequence[int], totals: Sequence[int], seed: int = 0
) -> PairedTest:
    """Compares two systems on the same clips, given in the same order."""
    from scipy.stats import permutation_test

    differences = [ours - theirs for ours, theirs in zip(errors, other_errors, strict=True)]
    gaps = sorted(filter(None, differences))
    p_value = 1.0
    if len(gaps) > 1:
        draws = _draws(len(gaps), seed)
        p_value = permutation_test([gaps], np.sum, permutation_type="samples", **draws).pvalue
    return PairedTest(rate_interval(differences, totals, seed), float(p_value))


def _draws(clips: int, seed: int) -> dict[str, Any]:
    batch = max(1, _DRAWS_AT_ONCE // clips)
    return {"n_resamples": RESAMPLES, "batch": batch, "vectorized": True, "rng": seed}


def _rate(errors: NDArray[Any], totals: NDArray[Any], axis: int = -1) -> NDArray[np.float64]:
    rates: NDArray[np.float64] = errors.sum(axis) / np.maximum(totals.sum(axis), 1)
    return rates
