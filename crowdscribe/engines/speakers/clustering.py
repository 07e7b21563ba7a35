"""Grouping ticks by voice, and deciding how many voices there are.

The first guess is spectral clustering on a graph of nearest neighbours (Park et al., 2019,
"Auto-tuning spectral clustering for speaker diarization"). The constants were chosen on the
tuning readers of `benchmarks/speakers`.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.ndimage import uniform_filter1d

from crowdscribe.audio.samples import Floats, Integers
from crowdscribe.engines.speakers.evidence import WINDOW, Evidence, Flags, unit
from crowdscribe.engines.speakers.resegmentation import path_score, resegmented

MOST_FOUND = 10
_NODE = 8  # ticks
_SAME_BREATH = 3  # nodes. Those so near are alike for other reasons than the voice.
_NEIGHBOURS = (0.06, 0.1, 0.15)  # shares of the nodes
_ENOUGH_NODES = 600  # Past this, more neighbours would only hide those who say little.
_SPARE = 4  # groups to begin with, beyond those wanted
_GAP_WEIGHT, _GAP_TICKS = 20, 300  # A shorter recording's eigenvalues count for less.
_SURE_TICKS = 250  # More speech than this does not make a small difference a real one.
_TRUSTED_TICKS = 80  # Where the count is given, a smaller group is doubted no more than this.
_FOR_THE_COUNT = 2.5  # log odds


def label_ticks(evidence: Evidence, count: int | None, is_narrow: bool) -> Integers:
    """Each tick's speaker. There are fewer than `count` where some say too little to be found."""
    graph = _Graph(evidence)
    most = min(count or MOST_FOUND, graph.size)
    # Two ways to each number of groups: merging down from too many, and asking for that many.
    merged = {int(way.max()) + 1: way for way in _merging(evidence, graph, most, is_narrow)}

    best = []
    for number in range(1, most + 1):
        asked = resegmented(evidence, graph.groups(number), 3, keep_all=True)
        best.append(max(asked, merged.get(number, asked), key=partial(path_score, evidence)))
    # Each further speaker must be unlike all the others, by the encoder's measure.
    least = _TRUSTED_TICKS if count else 1
    odds_against = [_odds_of_one_voice(evidence, way, is_narrow, least).max() for way in best]
    support = -np.cumsum(np.clip(odds_against, -6, 6))
    if is_narrow:  # That measure is then blurred, and the graph's own structure says more.
        support += _GAP_WEIGHT * min(len(best[0]) / _GAP_TICKS, 1) ** 2 * graph.gaps[:most]
    if count == most:  # To insist on it would split the main voice, for one who says only "yes".
        support[-1] += _FOR_THE_COUNT
    return best[int(support.argmax())]


def _merging(evidence: Evidence, graph: "_Graph", most: int, is_narrow: bool) -> Iterator[Integers]:
    labels = resegmented(evidence, graph.groups(most + _SPARE), 2, keep_all=False)
    while labels.max():
        yield labels
        odds = _odds_of_one_voice(evidence, labels, is_narrow)
        kept, merged = np.unravel_index(odds.argmax(), odds.shape)
        labels = np.unique(np.where(labels == merged, kept, labels), return_inverse=True)[1]
        labels = resegmented(evidence, labels, 1, keep_all=False)


class _Graph:
    def __init__(self, evidence: Evidence) -> None:
        self._ticks = len(evidence.counts)
        middles = np.arange(_NODE // 2, self._ticks, _NODE)
        self.size = len(middles)

        def around(rows: Floats, ticks: int) -> Floats:
            means: Floats = uniform_filter1d(rows, ticks, axis=0)[middles]
            return means

        span = WINDOW + _NODE // 2
        shifts = around(evidence.offsets, span)
        shifts /= np.sqrt(around(evidence.counts, span).clip(min=0) + 0.5)[:, :, None]
        nodes = np.arange(self.size)
        far = np.abs(nodes[:, None] - nodes) > min(_SAME_BREATH, self.size // 8)
        likeness = _likeness(around(evidence.embeddings, _NODE), far)
        likeness += 0.7 * _likeness(shifts.reshape(self.size, -1), far)
        ranks = np.where(far, -likeness, np.inf).argsort(axis=1).argsort(axis=1)
        scale = min(self.size, _ENOUGH_NODES)
        links = np.sum([(ranks < max(share * scale, 2)) / share for share in _NEIGHBOURS], axis=0)
        links += links.T
        degrees = np.sqrt(links.sum(axis=1))
        values, vectors = np.linalg.eigh(links / degrees / degrees[:, None])
        self.gaps = -np.diff(values[::-1], append=values[0])
        self._vectors = vectors[:, ::-1]

    def groups(self, number: int) -> Integers:
        number = min(number, self.size)
        tree = linkage(unit(self._vectors[:, :number]), "ward")
        labels: Integers = cut_tree(tree, number)[:, 0]
        return labels[np.minimum(np.arange(self._ticks) // _NODE, self.size - 1)]


def _likeness(rows: Floats, far: Flags) -> Floats:
    rows = unit(rows - rows.mean(axis=0))
    cosines = rows @ rows.T
    scaled: Floats = cosines / (cosines[far].std() + 1e-9)
    return scaled


def _odds_of_one_voice(
    evidence: Evidence, labels: Integers, is_narrow: bool, least_ticks: int = 1
) -> Floats:
    """Log odds, for each pair of groups. Voices lie closer through a telephone."""
    padded = np.pad(labels, 5, "edge")
    unmixed = (padded[:-10] == labels) & (padded[10:] == labels)
    own = np.eye(labels.max() + 1)[labels].T * (unmixed + 0.05)
    means = own @ evidence.embeddings / own.sum(axis=1, keepdims=True)
    distances = ((means[:, None] - means) ** 2).sum(axis=2)
    noise = 10 / np.bincount(labels).clip(least_ticks, _SURE_TICKS)
    odds: Floats = 3.22 * np.log(noise[:, None] + noise) - 5.35 * np.log(distances + 1e-9)
    odds -= 1.22 + 2.2 * is_narrow
    np.fill_diagonal(odds, -np.inf)
    return odds
