"""Keeps the meaning in the `best` method's search: a number is one word to it, and its best path is
held to the rule of `fusion.splices`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import TypeVar

import numpy as np

from crowdscribe.captions.best.beam_search import DISTRUST, NO_WORD, Flags, Steps, Window
from crowdscribe.captions.best.typists import Waiting
from crowdscribe.captions.words import CaptionWord
from crowdscribe.engines.interface import HeardWord
from crowdscribe.fusion.meaning.splices import bears_meaning, without_splices
from crowdscribe.text.equivalence.quantities import number_words
from crowdscribe.text.equivalence.respelling import Respelling, respelled_as

Word = TypeVar("Word", Waiting, HeardWord)

_RECOGNISERS_VOTE = 0.5


def numbers_joined(
    words: Sequence[Word],
    language: str,
    remake: Callable[[Sequence[Word], Sequence[str]], Iterable[Word]],
) -> list[Word]:
    """With each number as one word, which has spaces in it."""
    texts = [each.word for each in words]
    numbers = (span for span in number_words(language).numbers(texts) if len(span) > 1)
    joins = (Respelling(s.start, s.stop, (" ".join(texts[s.start : s.stop]),)) for s in numbers)
    return respelled_as(words, joins, remake)


def numbers_apart(words: Iterable[CaptionWord]) -> Iterator[CaptionWord]:
    for start, end, joined, typists, *_ in words:
        parts = joined.split()
        times = np.linspace(start, end, len(parts) + 1).round(2).tolist()
        for part, (first, last) in zip(parts, pairwise(times), strict=True):
            yield CaptionWord(first, last, part, typists)


def mend_splices(window: Window, steps: Steps, vocabulary: list[str], language: str) -> Flags:
    """Changes the words of `steps`, and says which. Each trusted voice counts as an answer."""
    changed = np.zeros(len(steps.words), bool)
    parts = [*map(str.split, vocabulary), []]  # The last is NO_WORD's.
    if not any(bears_meaning(chain(*parts), language)):
        return changed
    moved = np.diff(steps.at, axis=0, prepend=window.starts[None, :-1]) > 0
    trusted = window.trust > DISTRUST
    typed = np.where(moved, window.words[steps.at - 1], NO_WORD).T[trusted]
    table = np.vstack([typed, steps.words])
    widths = np.array(list(map(len, parts)))[table].max(axis=0).tolist()

    def slots(words: list[int]) -> list[str]:
        padded = (parts[w] + [""] * (n - len(parts[w])) for w, n in zip(words, widths, strict=True))
        return list(chain.from_iterable(padded))

    *rows, winners = map(slots, table.tolist())
    votes = np.append(np.exp(window.trust[:-1]), _RECOGNISERS_VOTE)[trusted]
    weights = [[vote] * len(winners) for vote in votes.tolist()]
    kept = without_splices(rows, winners, weights, language, partial=True)
    for step, (start, stop) in enumerate(pairwise(accumulate(widths, initial=0))):
        if kept[start:stop] != winners[start:stop]:
            word, changed[step] = " ".join(filter(None, kept[start:stop])), True
            vocabulary += [word] * (word not in ("", *vocabulary))
            steps.words[step] = vocabulary.index(word) if word else NO_WORD
    return changed
