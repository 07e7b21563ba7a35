"""Fit the confidences that the recognisers ship with, on the speakers that are not held out.

python -m benchmarks.fusion.drafts.calibration CORPORA WORK
"""

import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from scipy.optimize import nnls
from sklearn.linear_model import LogisticRegression

from benchmarks.fusion.drafts.material import SOURCES, Source, doubts_of, is_held_out, records
from crowdscribe.engines.neural.confidence import (
    CALIBRATION,
    Calibration,
    Doubts,
    clip_features,
    word_features,
)
from crowdscribe.engines.registry import SPHINX
from crowdscribe.engines.sphinx import confidence as sphinx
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


def _regressed(features: list[np.ndarray], wrong: Sequence[np.ndarray], weights=None) -> np.ndarray:
    regression = LogisticRegression(fit_intercept=False, max_iter=2000)
    return regression.fit(np.vstack(features), np.concatenate(wrong), weights).coef_[0].round(4)


def fit(sources: list[list[tuple[Doubts, np.ndarray, int]]]) -> Calibration:
    """Each source counts alike, however many words it has."""
    doubts, wrong, missing = zip(*chain(*sources), strict=True)
    sizes = np.array([sum(len(example[1]) for example in source) for source in sources])
    features = list(map(word_features, doubts))
    weights = _regressed(features, wrong, np.repeat(sizes.mean() / sizes, sizes))
    rights = (1 / (1 + np.exp(own @ weights)) for own in features)
    of_clips = np.array(list(map(clip_features, doubts, rights)))
    # A clip with more to miss varies more.
    scale = np.sqrt(0.1 + of_clips.sum(axis=1))
    missed, _ = nnls(of_clips / scale[:, None], missing / scale)
    return Calibration(weights.tolist(), missed.round(4).tolist())


def print_for_sphinx(examples: list[tuple[np.ndarray, np.ndarray, int]]) -> None:
    posteriors, wrong, missing = zip(*examples, strict=True)
    weights = _regressed(list(map(sphinx.word_features, posteriors)), wrong)
    print("Sphinx:", tuple(weights.tolist()), round(sum(missing) / sum(map(sum, wrong)), 2))


if __name__ == "__main__":
    examples: defaultdict[str, defaultdict[Source, list]] = defaultdict(lambda: defaultdict(list))
    for source in SOURCES:
        for clip, record in records(Path(sys.argv[1]), Path(sys.argv[2]), source):
            if not is_held_out(source, clip) and (record["doubts"] or source.machine == SPHINX):
                draft = Draft.from_json(record["draft"])
                posteriors = np.array([word.confidence for word in draft.words], float)
                raw = doubts_of(record) if record["doubts"] else posteriors
                examples[source.family][source].append(
                    (raw, *judged(draft, clip.gold, source.language))
                )
    print_for_sphinx(list(chain(*examples.pop(SPHINX).values())))
    fitted = {family: fit(list(own.values()))._asdict() for family, own in examples.items()}
    CALIBRATION.write_text(json.dumps(fitted, indent=1) + "\n")
