"""Choose weighted ROVER's alpha and empty-vote confidence on the CrowdSpeech dev splits.

    python -m benchmarks.fusion.weighted_defaults CORPORA

Beta cannot be chosen here: the splits have no questionnaires, so every beta gives the same text.
"""

import sys
from itertools import product
from pathlib import Path
from statistics import fmean

from crowdscribe.fusion.align.clips import align_clips
from crowdscribe.fusion.learning import learn_history
from crowdscribe.fusion.methods import fuse_texts
from crowdscribe.fusion.settings import Settings
from testkit.crowd_data import DEV_SPLITS, read_set

ALPHAS = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
EMPTY_CONFIDENCES = (0.0, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0)


def main(corpora: Path) -> None:
    wers: dict[tuple[float, float], list[float]] = {
        pair: [] for pair in product(ALPHAS, EMPTY_CONFIDENCES)
    }
    for name, count in product(DEV_SPLITS, (3, 7)):
        crowd = read_set(corpora, name)
        aligned = align_clips(crowd.first(count))
        history = learn_history(aligned)
        for (alpha, empty), found in wers.items():
            settings = Settings("weighted", alpha=alpha, empty_confidence=empty)
            found.append(crowd.mean_wer(fuse_texts(aligned, settings, history)))
    print("alpha", *(f"empty {empty}" for empty in EMPTY_CONFIDENCES), sep="\t")
    for alpha in ALPHAS:
        print(alpha, *(f"{fmean(wers[alpha, one]):.3f}" for one in EMPTY_CONFIDENCES), sep="\t")
    print("best: alpha {}, empty confidence {}".format(*min(wers, key=lambda it: sum(wers[it]))))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
