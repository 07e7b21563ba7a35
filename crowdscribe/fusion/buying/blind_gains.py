"""What further blind answers are expected to mend in clips that have drafts.

A fused transcript is a little better than the better of the draft and the crowd, and the crowd's
errors fall as a power of its answers. A good machine's few doubts are hard for people too, so a
clip's draft counts as partly like the project's others.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from crowdscribe.fusion.align.ballots import Floats


class BlindGains(NamedTuple):
    """`python -m benchmarks.fusion.drafts.blind_gains` fits these."""

    sharpness: float = 4.05  # of the turn from the draft's errors to the crowd's
    first_answer: float = 0.71  # the share of one answer's errors that a poor draft leaves
    fall: float = 0.41
    own_share: float = 0.53  # of the clip's own error rate, against the project's

    def left(self, draft_wer: ArrayLike, crowd_wer: ArrayLike, answers: ArrayLike) -> Floats:
        """The share of a draft's errors."""
        worse = np.divide(draft_wer, crowd_wer) * np.power(answers, self.fall) / self.first_answer
        share: Floats = (1 + worse**self.sharpness) ** (-1 / self.sharpness)
        return share

    def errors_after(
        self,
        errors: ArrayLike,
        words: ArrayLike,
        used: ArrayLike,
        more: ArrayLike,
        machine_wer: ArrayLike,
        crowd_wer: ArrayLike,
    ) -> Floats:
        """From each clip's expected `errors` with `used` answers, to those with `more` besides."""
        drafted = np.divide(errors, np.maximum(words, 1)) / self.left(machine_wer, crowd_wer, used)
        wer = np.minimum(drafted, 1) ** self.own_share * np.power(machine_wer, 1 - self.own_share)
        kept = self.left(wer, crowd_wer, np.add(used, more)) / self.left(wer, crowd_wer, used)
        after: Floats = np.multiply(errors, kept)
        return after
