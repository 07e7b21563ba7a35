"""Names for the arrays that the speech modules exchange."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Samples = NDArray[np.int16]  # one channel at SAMPLE_RATE
Sound = NDArray[Any]  # Samples, or their cepstra [frame, coefficient]
Seconds = float

SAMPLE_RATE = 16_000
