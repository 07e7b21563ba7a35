"""What a hurried typist may have meant."""

from functools import lru_cache

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from crowdscribe.text.ngrams.trigrams import Trigrams

MOST_GUESSES = 2
_COMMON_WORDS = 12_000
_RARE = -11.5  # a word with a higher log probability is taken as meant
_COMMONER_BY = 2.0


@lru_cache(maxsize=4)
def _commonest(model: Trigrams) -> list[str]:
    order = np.argsort(-model.unigrams.log_probs, kind="stable")[:_COMMON_WORDS]
    return [model.words[number] for number in order]


@lru_cache(maxsize=4096)
def guesses(model: Trigrams | None, typed: str) -> tuple[str, ...]:
    """For a rare or unknown word, much commoner ones that are one slip of the keys away."""
    if model is None or len(typed) < 2 or (own := model.log_prob([], typed)) > _RARE:
        return ()
    near = extract(typed, _commonest(model), scorer=OSA.distance, score_cutoff=1, limit=4)
    likelier = [word for word, _, _ in near if model.log_prob([], word) > own + _COMMONER_BY]
    return tuple(likelier[:MOST_GUESSES])
