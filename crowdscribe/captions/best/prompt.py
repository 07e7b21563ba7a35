"""Captions that a neural recogniser leads. They are fixed before slow typists have finished."""

import math
from collections.abc import Sequence
from typing import Any

from crowdscribe.audio.samples import Seconds
from crowdscribe.captions.best.captioner import BestCaptioner
from crowdscribe.captions.captioner import Update
from crowdscribe.captions.words import CaptionWord, TypedWord
from crowdscribe.engines.interface import PartialHypothesis

_DRIFT: Seconds = 1.5  # of a word's time, from one search to the next


class PromptCaptioner:
    """The search keeps its long hold, so that a late word still finds its place and is not shown
    twice. This fixes what the search says after the short one, unless the recogniser is not there.
    """

    def __init__(self, search: BestCaptioner, hold: Seconds, patience: Seconds = 0) -> None:
        """`patience` is added to the hold while the typists are needed."""
        self._search, self._hold, self._patience = search, hold, patience
        self._ahead: list[CaptionWord] = []  # fixed here, and not yet by the search
        self._until: Seconds = -1  # the last fixed word's start
        self._settled_until: Seconds = 0

    @property
    def idle(self) -> bool:
        return self._search.idle

    def add(self, typed: TypedWord) -> None:
        self._search.add(typed)

    def hear(self, hypothesis: PartialHypothesis) -> None:
        self._search.hear(hypothesis)
        self._settled_until = hypothesis.settled_until

    def forget(self, worker: str) -> None:
        self._search.forget(worker)

    def update(self, now: Seconds) -> Update:
        fixed, provisional = self._search.update(now)
        words = [*fixed, *provisional]
        done = counterpart(self._ahead, words)
        hold = self._hold + self._patience * self._search.needs_typists
        due = min(now - hold, self._settled_until)
        ripe = max(sum(one.start < due for one in words), len(fixed), done)
        news = []
        for word in words[done:ripe]:
            start = max(word.start, self._until)
            news.append(word._replace(start=start, end=max(word.end, start)))
            self._until = start
        known = [*self._ahead, *news]
        self._ahead = known[counterpart(fixed, known) :] if provisional else []
        return Update(news, words[ripe:])

    def state(self) -> dict[str, Any]:
        own = [self._ahead[:], self._until, self._settled_until]
        return self._search.state() | {"prompt": own}

    def restore(self, state: dict[str, Any]) -> None:
        self._search.restore(state)
        if "prompt" in state:
            ahead, self._until, self._settled_until = state["prompt"]
            self._ahead = [CaptionWord(*word) for word in ahead]


def counterpart(known: Sequence[CaptionWord], words: Sequence[CaptionWord]) -> int:
    """How many of the first of `words` stand for the `known` ones, by their spelling and times."""
    costs = [float(count) for count in range(len(words) + 1)]
    for done, one in enumerate(known, 1):
        before, costs = costs, [float(done)]
        for at, other in enumerate(words):
            apart = abs(one.end - other.end) / _DRIFT
            paired = (
                math.inf if apart > 2 else 0.3 * apart + (one.word != other.word) * (0.7 + apart)
            )
            costs.append(min(before[at] + paired, before[at + 1] + 1, costs[at] + 1))
    return costs.index(min(costs))
