"""Fit the confidences that the neural recognisers ship with, on the speakers that are not held out.

python -m benchmarks.fusion.drafts.calibration CORPORA WORK
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import nnls
from sklearn.linear_model import LogisticRegression

from benchmarks.fusion.drafts.material import SOURCES, doubts_of, is_held_out, records
from crowdscribe.engines.neural.confidence import (
    CALIBRATION,
    Calibration,
    Doubts,
    clip_features,
    word_features,
)
from crowdscribe.engines.neural.model import PARAKEET, WHISPER
from crowdscribe.formats.draft import Draft
from crowdscribe.fusion.drafts.drafted import Drafted
from crowdscribe.text.equivalence.respelling import as_spelled_in
from crowdscribe.text.metrics.error_rates import compare
from crowdscribe.text.normalise import spoken_words


def judged(draft: Draft, gold: Sequence[str], language: str) -> tuple[np.ndarray, int]:
    """Whether each written word is wrong, and how many words are missing."""
    said = spoken_words(draft.text, language)
    comparison = compare(as_spelled_in(said, list(gold), language), said)
    wrong = [one != other for one, other in comparison.pairs if other]
    sources = np.array(Drafted(draft).sources(said, language), int)
    return np.bincount(sources, wrong, len(draft.words)) > 0, comparison.deletions


def fit(examples: list[tuple[Doubts, np.ndarray, int]]) -> Calibration:
    doubts, wrong, missing = zip(*examples, strict=True)
    features = list(map(word_features, doubts))
    regression = LogisticRegression(C=1, fit_intercept=False, max_iter=2000)
    weights = regression.fit(np.vstack(features), np.concatenate(wrong)).coef_[0]
    rights = (1 / (1 + np.exp(own @ weights)) for own in features)
    of_clips = np.array(list(map(clip_features, doubts, rights)))
    # A clip with more to miss varies more.
    scale = np.sqrt(0.1 + of_clips.sum(axis=1))
    missed, _ = nnls(of_clips / scale[:, None], missing / scale)
    return Calibration(weights.round(4).tolist(), missed.round(4).tolist())


if __name__ == "__main__":
    examples: dict[str, list] = {PARAKEET: [], WHISPER: []}
    for source in SOURCES:
        for clip, record in records(Path(sys.argv[1]), Path(sys.argv[2]), source):
            if record["doubts"] and not is_held_out(source, clip):
                truth = judged(Draft.from_json(record["draft"]), clip.gold, source.language)
                examples[source.family].append((doubts_of(record), *truth))
    fitted = {family: fit(own)._asdict() for family, own in examples.items()}
    CALIBRATION.write_text(json.dumps(fitted, indent=1) + "\n")
