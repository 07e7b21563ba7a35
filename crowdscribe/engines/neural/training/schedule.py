"""Which clips each step learns from, and at what rate. A forecast reads it without PyTorch."""

import math
from collections.abc import Sequence

import numpy as np

BATCH = 4  # clips
LEARNING_RATE, _WARM_UP = 7e-4, 0.1
_FEWEST_STEPS, _MOST_EPOCHS = 48, 6


def epochs_for(clips: int) -> float:
    """One, since a second mostly learns the clips by heart. A small set needs more steps."""
    return min(max(_FEWEST_STEPS / math.ceil(max(clips, 1) / BATCH), 1), _MOST_EPOCHS)


def batches_of(clips: Sequence[int]) -> list[list[int]]:
    random, epochs = np.random.default_rng(0), epochs_for(len(clips))
    starts, batches = range(0, len(clips), BATCH), list[list[int]]()
    for _ in range(math.ceil(epochs)):
        order = random.permutation(clips).tolist()
        batches += [order[start : start + BATCH] for start in starts]
    return batches[: round(epochs * len(starts))]


def rate_at(step: int, steps: int) -> float:
    return LEARNING_RATE * min((step + 1) / (_WARM_UP * steps + 1), 1 - step / steps)
