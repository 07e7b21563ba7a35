"""What further blind answers are expected to mend in a clip that has a draft."""

import numpy as np
from numpy.typing import ArrayLike

from crowdscribe.fusion.align.ballots import Floats

# `python -m benchmarks.fusion.drafts outlook` fits these.
CONSTANTS = (1.5, 0.7, 0.5)


def errors_after(
    errors: ArrayLike,
    words: ArrayLike,
    used: ArrayLike,
    more: ArrayLike,
    crowd_wer: float,
    constants: tuple[float, ...] = CONSTANTS,
) -> Floats:
    """From a clip's expected `errors` with `used` answers, to those with `more` besides.

    A first answer mends a draft as far as the draft is the worse of the two. From then on, errors
    fall as a power of the answers.
    """
    sharpness, fall, least_fall = constants
    errors, used, more = (np.asarray(one, float) for one in (errors, used, more))
    against_crowd = errors / np.maximum(np.maximum(words, errors), 1) / crowd_wer
    first = (1 + against_crowd**sharpness) ** (-1 / sharpness)
    left = np.where((used == 0) & (more > 0), first, 1)
    growth = np.maximum(used + more, 1) / np.maximum(used, 1)
    after: Floats = errors * left * growth ** -(least_fall + (fall - least_fall) * (1 - left))
    return after
