"""Tokens' times from the frames that a decoder attends to, by dynamic time warping."""

import numpy as np
from scipy.ndimage import median_filter

from crowdscribe.audio.samples import Floats

_SMOOTHING = 7  # frames


def token_frames(attention: Floats) -> list[int]:
    """Where each token begins, from weights by head, token and frame."""
    shares = attention / np.maximum(attention.sum(axis=2, keepdims=True), 1e-12)
    spread = np.maximum(shares.std(axis=1, keepdims=True), 1e-9)
    scores = ((shares - shares.mean(axis=1, keepdims=True)) / spread).mean(axis=0)
    summed = median_filter(scores, (1, _SMOOTHING), mode="mirror").cumsum(axis=1)
    summed = np.pad(summed, ((0, 0), (1, 0)))
    # best[u, t] is that of the first u + 1 tokens filling the first t frames.
    best = [summed[0]]
    for row in summed[1:]:
        best.append(row + np.maximum.accumulate(best[-1] - row))
    starts = [summed.shape[1] - 1]
    for before, row in zip(best[-2::-1], summed[:0:-1], strict=True):
        starts.append(int(np.argmax((before - row)[: starts[-1] + 1])))
    return [0, *starts[:0:-1]]
