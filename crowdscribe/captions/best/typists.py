"""What the `best` method learns about each typist as an event goes on."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import NamedTuple

from crowdscribe.audio.samples import Seconds
from crowdscribe.captions.rereading import read_next
from crowdscribe.text.equivalence.respelling import Respelling, respelled_as

_MEMORY = 150  # words: older evidence fades, since people tire and recover
_PRIOR_WORDS = 12  # a newcomer counts as average for this many
_WAIT: Seconds = 0.35  # a longer gap before a word's first key is a wait for the speaker
_LONG_AGO: Seconds = -1000
_USUAL_LAG: Seconds = 0.8
_FARTHEST_ERROR: Seconds = 2.0
_FURTHEST_BEHIND: Seconds = 2.5  # in a run, on average; unbounded, it would drag the clock back
_LEAST_VARIANCE = 0.1


class Waiting(NamedTuple):
    """A typed word that is not yet part of a fixed caption."""

    word: str
    first_key: Seconds
    waited: bool


def with_words(old: Sequence[Waiting], words: Sequence[str]) -> list[Waiting]:
    """Another spelling of `old`, typed at the same times."""
    keys = [old[min(place, len(old) - 1)].first_key for place in range(len(words))]
    return list(map(Waiting, words, keys, [old[0].waited] + [False] * len(words)))


@dataclass(slots=True)
class TypistState:
    waiting: list[Waiting] = field(default_factory=list)
    recent: list[str] = field(default_factory=list)  # their last words, as typed
    running: bool = False  # they typed the last fixed word
    last_key: Seconds = _LONG_AGO
    pace: Seconds = 0.18  # for each key
    keyed: int = 0
    # From a word's end to its first key: at the start of a run of words, and further into one.
    lags: list[Seconds] = field(default_factory=lambda: [_USUAL_LAG, 2 * _USUAL_LAG])
    variances: list[float] = field(default_factory=lambda: [0.4, 1.5])
    timed: list[float] = field(default_factory=lambda: [0, 0])
    echo_lag: Seconds = 1.5 * _USUAL_LAG  # behind the recogniser's words, by spelling alone
    echoes: int = 0
    judged: float = 0
    agreed: float = 0

    def add(self, time: Seconds, typed: str, language: str) -> list[str]:
        """Returns how `typed` is said: "21st" is two words."""
        taken_back, words, self.recent = read_next(self.recent, typed, len(self.waiting), language)
        del self.waiting[len(self.waiting) - taken_back :]
        time = max(time, self.last_key)
        keys, gap = len(typed) + 1, time - self.last_key
        typing = min(gap, time, keys * self.pace)
        for place, word in enumerate(words):
            self.waiting.append(Waiting(word, time - typing, not place and gap > typing + _WAIT))
        # Steps towards the median, which the waits between words hardly move.
        self.keyed += 1
        step = max(0.02, 0.3 / self.keyed)
        if gap < 3 * keys * self.pace:
            self.pace *= 1 + step if gap > keys * self.pace else 1 - step
        self.pace = max(self.pace, 0.03)
        self.last_key = time
        return words

    def use_up(self, count: int, changes: Iterable[Respelling]) -> None:
        """`count` words as `changes` spell them. Later ones go back to their own spelling."""
        begun, shift = [], 0
        for change in changes:
            if change.start + shift < count:
                begun.append(change)
                shift += len(change.words) - (change.stop - change.start)
        self.waiting = respelled_as(self.waiting, begun, with_words)[count:]

    def rested(self) -> "TypistState":
        """The same habits, with nothing typed yet."""
        return replace(self, waiting=[], recent=[], running=False, last_key=_LONG_AGO)

    def judge(self, agreed: bool) -> None:
        self.judged = self.judged * (1 - 1 / _MEMORY) + 1
        self.agreed = self.agreed * (1 - 1 / _MEMORY) + agreed

    def echo(self, lag: Seconds) -> None:
        """The search learns a lag only from words that it aligns, so it must start near."""
        self.echoes += 1
        self.echo_lag += (lag - self.echo_lag) * max(1 / (self.echoes + 0.5), 0.08)
        shift = max(self.echo_lag - self.lags[1], 0) + min(self.echo_lag - self.lags[0], 0)
        self.lags = [each + shift for each in self.lags]

    def time(self, mode: int, lag: Seconds) -> None:
        error = min(max(lag - self.lags[mode], -_FARTHEST_ERROR), _FARTHEST_ERROR)
        self.timed[mode] = self.timed[mode] * (1 - 1 / _MEMORY) + 1
        share = 1 / (self.timed[mode] + 2)
        self.lags[mode] += share * error
        self.lags[1] = min(self.lags[1], self.lags[0] + _FURTHEST_BEHIND)
        self.variances[mode] += share * (error**2 + _LEAST_VARIANCE - self.variances[mode])


def trust_in(typist: TypistState, everyone: Iterable[TypistState], least: float = 0) -> float:
    """The log odds that another voice bears out their word, less those of typists at large.

    Those are taken to be borne out `least` of the time, or a careless crew would pass as average.
    """
    agreed, judged = map(sum, zip((1, 2), *((v.agreed, v.judged) for v in everyone), strict=True))
    usual = max(agreed / judged, least)
    own = (typist.agreed + _PRIOR_WORDS * usual) / (typist.judged + _PRIOR_WORDS)
    return math.log(own / (1 - own)) - math.log(usual / (1 - usual))


def centre_lags(everyone: Collection[TypistState]) -> None:
    """Without sound, only the differences between lags can be known. Their mean must not drift."""
    timed = [typist for typist in everyone if typist.timed[0]]
    if timed:
        mean = fmean([typist.lags[0] for typist in timed], [typist.timed[0] for typist in timed])
        for typist in timed:
            typist.lags = [lag - mean + _USUAL_LAG for lag in typist.lags]
