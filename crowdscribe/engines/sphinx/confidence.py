"""From a lattice's posteriors, often far too low, to each word's chance of being right."""

import numpy as np

from crowdscribe.audio.samples import Floats
from crowdscribe.engines.interface import Hypothesis

# `python -m benchmarks.fusion.drafts.calibration` fits these, for the bundled model.
WRONG = (-0.1678, 0.695, -0.5255, -0.2633, -0.8546)  # for the `word_features`
MISSED = 0.13  # words, for each wrong one


def word_features(posteriors: Floats) -> Floats:
    around, usual = np.pad(posteriors, 1, constant_values=1), posteriors.sum() + 0.7
    log_odds = np.log((posteriors + 0.01) / (1.01 - posteriors))
    columns = 1, posteriors, log_odds, around[:-2] + around[2:], usual / (len(posteriors) + 1)
    return np.column_stack([np.broadcast_to(column, len(posteriors)) for column in columns])


def calibrated(decoded: Hypothesis) -> Hypothesis:
    posteriors = np.array([word.confidence for word in decoded.words], float)
    rights = (1 / (1 + np.exp(word_features(posteriors) @ WRONG))).round(4).tolist()
    pairs = zip(decoded.words, rights, strict=True)
    words = [word._replace(rivals={word.word: right}) for word, right in pairs]
    return Hypothesis(decoded.language, words, round(MISSED * (len(words) - sum(rights)), 2))
