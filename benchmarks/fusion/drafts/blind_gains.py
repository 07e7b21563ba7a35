"""Fit what further answers are expected to mend, on the speakers that are not held out.

python -m benchmarks.fusion.drafts.blind_gains CORPORA WORK
"""

import sys
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from benchmarks.fusion.drafts.material import HELD_OUT_SPEAKERS
from benchmarks.fusion.drafts.projects import PUBLISHED, Project, projects
from benchmarks.fusion.drafts.scoring import crowd_wer, fused, machine_wer
from crowdscribe.fusion.buying.blind_gains import BlindGains
from crowdscribe.fusion.ranking.chances import shipped_rankers
from crowdscribe.text.metrics.scoring import compare_texts
from testkit.crowd_data import sampled_answers

_FITTED_ON = (PUBLISHED, "parakeet-clean", "parakeet-murmur", "parakeet-babble", "tiny-clean")
_COUNTS = (0, 1, 2, 5)


def purchases(project: Project) -> Iterator[list[float]]:
    """The arguments of `errors_after` for each clip and purchase, and the errors that it mended."""
    one_answer = sampled_answers(project.answers, 1, 0)
    rates = machine_wer(project) / 100, crowd_wer(project, one_answer) / 100
    expected, found = {}, {}
    for count in _COUNTS:
        answers = sampled_answers(project.answers, count, 0) if count else []
        for clip, one in fused(project, answers, shipped_rankers()).items():
            comparison = compare_texts(project.gold[clip], one.text, "en")
            expected[clip, count] = one.expected_errors, comparison.words
            found[clip, count] = comparison.errors
    for clip in project.drafts:
        for used, then in combinations(_COUNTS, 2):
            mended = found[clip, used] - found[clip, then]
            yield [*expected[clip, used], used, then - used, *rates, mended]


if __name__ == "__main__":
    everything = projects(Path(sys.argv[1]), Path(sys.argv[2]))
    chosen = (everything[name].of_speakers(HELD_OUT_SPEAKERS, held=False) for name in _FITTED_ON)
    errors, *others, mended = np.array([row for one in chosen for row in purchases(one)]).T

    def misses(constants: np.ndarray) -> np.ndarray:
        foretold = errors - BlindGains(*constants).errors_after(errors, *others)
        return (foretold - mended) / np.sqrt(errors + 0.3)

    print(
        BlindGains(
            *least_squares(misses, BlindGains(), bounds=(0, [6, 3, 2, 1])).x.round(2).tolist()
        )
    )
