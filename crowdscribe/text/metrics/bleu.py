"""BLEU (Papineni, Roukos, Ward and Zhu, 2002), smoothed as sacrebleu does by default."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

_ORDERS = (1, 2, 3, 4)


def corpus_bleu(clips: Iterable[tuple[Sequence[str], Sequence[str]]]) -> float:
    """BLEU from 0 to 1, over each clip's reference words and hypothesis words."""
    matched: Counter[int] = Counter()
    offered: Counter[int] = Counter()
    reference_length = 0
    for reference, hypothesis in clips:
        reference_length += len(reference)
        for order in _ORDERS:
            ngrams = _ngrams(hypothesis, order)
            offered[order] += ngrams.total()
            matched[order] += (ngrams & _ngrams(reference, order)).total()
    if not matched[1] or not offered[_ORDERS[-1]]:
        return 0.0

    log_precision = 0.0
    stand_in = 1.0  # each order without a match counts for half as much as the last such one
    for order in _ORDERS:
        if not matched[order]:
            stand_in /= 2
        log_precision += math.log((matched[order] or stand_in) / offered[order]) / len(_ORDERS)
    return math.exp(log_precision + min(0.0, 1 - reference_length / offered[1]))


def _ngrams(words: Sequence[str], order: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(words[start:] for start in range(order)), strict=False))
