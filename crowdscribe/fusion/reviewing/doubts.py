"""Which drafts are worth showing, and which of their words a person is asked about."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from crowdscribe.formats.draft import Draft, DraftWord
from crowdscribe.fusion.align.ballots import Floats
from crowdscribe.fusion.drafts.trust import Trust, missed_words, word_doubts
from crowdscribe.fusion.reviewing.spelling import cased_like, core, letters
from crowdscribe.text.words import join_words

# Past this, correcting takes longer than typing (Gaur, Lasecki, Metze and Bigham, 2016).
POOREST_WER = 0.3
MOST_DOUBTS = 3  # in one HIT, so that one price is fair for all
MOST_OPTIONS = 4
_DOUBTFUL = 0.1
_MOST_MARKED = 1 / 3  # of the words
_LONGEST_DOUBT = 3  # words


class Kind(StrEnum):
    """Of HIT, from the one that asks most of a person to the one that asks least."""

    BLIND = "blind"
    CORRECT = "correct"
    SETTLE = "settle"


class Prospect(NamedTuple):
    """All that buying needs of a draft, which is far less to hold than its words."""

    helps: bool
    share_settled: float  # of its errors, those that a HIT to settle doubts would ask about
    has_confidences: bool


class Doubted:
    """A draft, with each word's chance of being wrong as the project has shown it."""

    def __init__(self, draft: Draft, trust: Trust) -> None:
        self.draft = draft
        self.chances: Floats = word_doubts(draft, trust)
        missed = missed_words(draft, trust)
        self.errors = float(self.chances.sum()) + missed
        self.helps = bool(draft.words) and self.errors <= POOREST_WER * (len(draft.words) + missed)

    def marked(self) -> list[int]:
        """The doubtful words, the worst first. One with no confidence is no worse than the rest."""
        words, order = self.draft.words, np.argsort(-self.chances, kind="stable").tolist()
        found = [
            at
            for at in order
            if self.chances[at] >= _DOUBTFUL
            and words[at].confidence is not None
            and core(words[at].text)
        ]
        return found[: max(int(len(words) * _MOST_MARKED), 1)]

    def stretches(self) -> list[range]:
        """The worst few runs of doubtful words, in order. No two touch."""
        marked = self.marked()
        free, found = set(marked), []
        for at in marked:
            if at not in free:
                continue
            first, last = at, at
            while last - first + 1 < _LONGEST_DOUBT and (near := free & {first - 1, last + 1}):
                worse = max(sorted(near), key=lambda place: self.chances[place])
                first, last = min(first, worse), max(last, worse)
            free -= set(range(first - 1, last + 2))
            found.append(range(first, last + 1))
        worst = sorted(found, key=lambda one: -self.errors_in(one))[:MOST_DOUBTS]
        return sorted(worst, key=lambda one: one.start)

    def errors_in(self, stretch: range) -> float:
        return float(self.chances[stretch.start : stretch.stop].sum())

    def prospect(self) -> Prospect:
        share = sum(map(self.errors_in, self.stretches())) / self.errors if self.helps else 0
        known = any(word.confidence is not None for word in self.draft.words)
        return Prospect(self.helps, share, known)


def wordings(words: Sequence[DraftWord]) -> list[str]:
    """What the machine wrote for these words, and then the likeliest that it did not."""
    own = core(join_words(word.text for word in words))
    readings = product(*([(one.text, one.confidence or 0), *one.rivals[:3]] for one in words))
    found = {letters(own): own}
    for reading in sorted(readings, key=lambda pairs: -prod(chance for _, chance in pairs)):
        wording = core(join_words(text for text, _ in reading if text))
        if letters(wording):
            found.setdefault(letters(wording), cased_like(own[:1], wording))
    return list(found.values())[:MOST_OPTIONS]
