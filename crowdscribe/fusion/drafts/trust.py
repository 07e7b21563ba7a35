"""How far a project's checked clips show that its machine can be trusted."""

import math
from typing import NamedTuple

import numpy as np

from crowdscribe.formats.draft import Draft
from crowdscribe.fusion.align.ballots import Floats

_USUAL_WER = 0.1  # of a machine that gives no confidence
_USUAL_CROWD_WER = 0.2  # of one blind answer, on CrowdSpeech
_MISSED_SHARE = 0.15  # of a draft's errors, the words that it lacks
# Every project starts as if this many words had shown the usual rates and an honest machine.
_PRIOR_WORDS = 20
_WORST_WER = 0.9
_SUREST = 1e-3


class Trust(NamedTuple):
    """Sums over the drafted clips that people have answered."""

    words: float = 0
    errors: float = 0  # that the drafts are believed to have
    claimed: float = 0  # that they would be expected to have, going by themselves
    crowd_words: float = 0  # summed over blind answers
    crowd_errors: float = 0

    @property
    def machine_wer(self) -> float:
        return (self.errors + _PRIOR_WORDS * _USUAL_WER) / (self.words + _PRIOR_WORDS)

    @property
    def crowd_wer(self) -> float:
        prior = _PRIOR_WORDS * _USUAL_CROWD_WER
        return (self.crowd_errors + prior) / (self.crowd_words + _PRIOR_WORDS)

    @property
    def overconfidence(self) -> float:
        """The power that turns a claimed chance of being right into the one that was found."""
        claimed_wer = self._replace(errors=self.claimed).machine_wer
        found, claimed = (min(wer, _WORST_WER) for wer in (self.machine_wer, claimed_wer))
        return math.log1p(-found) / math.log1p(-claimed)


def word_doubts(draft: Draft, trust: Trust) -> Floats:
    """Each written word's chance of being wrong."""
    usual = 1 - _claimed_wer(draft) * (1 - _MISSED_SHARE)
    claims = [usual if word.confidence is None else word.confidence for word in draft.words]
    doubts: Floats = 1 - np.clip(claims, _SUREST, 1 - _SUREST) ** trust.overconfidence
    return doubts


def missed_words(draft: Draft, trust: Trust) -> float:
    """How many words the draft is expected to lack."""
    if draft.missed is not None:
        return draft.missed * trust.overconfidence
    unspoken = 0 if draft.words else _claimed_wer(draft)
    return float(word_doubts(draft, trust).sum()) * _MISSED_SHARE / (1 - _MISSED_SHARE) + unspoken


def _claimed_wer(draft: Draft) -> float:
    return _USUAL_WER if draft.confidence is None else 1 - draft.confidence
