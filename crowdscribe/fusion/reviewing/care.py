"""How carefully a person checks drafts, going by planted errors and by how much they change."""

from math import exp, log
from typing import NamedTuple

from crowdscribe.formats.answer import LEAST_CARE, Review

_TO_JUDGE = 4  # planted errors
_TO_KNOW = 8
_USUAL_CARE, _USUAL_WEIGHT = 0.6, 10  # an assumption, until a project's own people outweigh it
_GUESSERS = 0.2  # of newcomers
_MENDED_IN_EARNEST, _LEAST_LUCK = 0.8, 0.2
_CHANGES_FORGIVEN = 5  # as for one phrase that the machine was sure of, and wrong
_PLANTED_AT_FIRST, _PLANTED_LATER = 0.9, 0.25  # of the HITs


class Care(NamedTuple):
    met: int = 0
    mended: int = 0
    luck: float = 0  # how many of them choosing at random would have mended
    words: int = 0  # in the drafts that they corrected
    overreach: float = 0  # their changes to those, less the most that are likely to be needed

    @property
    def share(self) -> float:
        """Beyond luck, and as if they had missed one more: care has to be shown."""
        return round(max(self.mended - self.luck, 0) / (self.met - self.luck + 1), 3)

    @property
    def guessing(self) -> float:
        """The chance that they are one of those who choose at random, by Bayes' rule."""
        if self.met and not self.mended:
            return 1  # Their choices wait until they have mended one.
        luck = max(self.luck / max(self.met, 1), _LEAST_LUCK)
        log_odds = (
            log(_GUESSERS / (1 - _GUESSERS))
            + self.mended * log(luck / _MENDED_IN_EARNEST)
            + (self.met - self.mended) * log((1 - luck) / (1 - _MENDED_IN_EARNEST))
        )
        return round(1 / (1 + exp(min(-log_odds, 50))), 3)

    @property
    def slips(self) -> float:
        """Someone can mend every planted error, and spoil right words too."""
        return round(max(self.overreach - _CHANGES_FORGIVEN, 0) / max(self.words, 1), 3)

    def review(self, heard: frozenset[int] | None) -> Review:
        """Nobody can guess at a draft to correct: there, the careless leave it as it is."""
        return Review(self.share, heard, 0 if heard is None else self.guessing, self.slips)

    @property
    def lacking(self) -> bool:
        return self.met >= _TO_JUDGE and self.share < LEAST_CARE

    @property
    def expected(self) -> float:
        """Of the next answer, where this is a whole crowd's record."""
        shown = max(self.mended - self.luck, 0)
        return (shown + _USUAL_CARE * _USUAL_WEIGHT) / (self.met - self.luck + _USUAL_WEIGHT)

    @property
    def planting_rate(self) -> float:
        return _PLANTED_AT_FIRST if self.met < _TO_KNOW else _PLANTED_LATER
