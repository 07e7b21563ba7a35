"""Finds the stretches of a text that others may spell differently, and what each stands for."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, count
from operator import add
from typing import NamedTuple

from crowdscribe.text.equivalence import english_numbers
from crowdscribe.text.equivalence.contractions import CONTRACTIONS
from crowdscribe.text.equivalence.negations import negations
from crowdscribe.text.equivalence.quantities import NumberWords
from crowdscribe.text.words import Attached, Shorthand, is_unspaced

Words = Sequence[str]

_FULL_FORMS = {full: [full] for wordings in CONTRACTIONS.values() for full in wordings}
_WORDINGS = _FULL_FORMS | CONTRACTIONS
_OPENERS = frozenset(wording[0] for wording in _WORDINGS)
CONTRACTED = frozenset(short[0] for short in CONTRACTIONS if len(short) == 1)
_CURRENCIES = frozenset(["dollar", "dollars", "euro", "euros", "pound", "pounds"])
_MOST_PARTS = 5
_LONG_PART = 4  # letters; shorter words run together into other ones, as "a" and "part" do


@dataclass(frozen=True, slots=True)
class Compound:
    """The meaning of words that may be typed as one."""

    word: str


@dataclass(frozen=True, slots=True)
class Contraction:
    words: tuple[str, ...]  # in full


class Spelling(NamedTuple):
    start: int
    stop: int
    meaning: Hashable
    # Digits and short units may be said in several ways, so words show better what was said.
    short: bool = False
    loose: bool = False  # it stands for `meaning` only against a short spelling, or as one


def number_spellings(words: Words, known: NumberWords) -> Iterator[Spelling]:
    numbers = list(known.numbers(words))
    for number, following in zip(numbers, [*numbers[1:], None], strict=False):
        start, stop = number.start, number.stop
        own, short = words[start:stop], isinstance(words[start], Shorthand)
        if known.language == "en":
            value = english_numbers.value_of(own)
            yield Spelling(start, stop, value, short)
            if digits := value if short else english_numbers.digits_of(own):
                yield Spelling(start, stop, ("digits", digits), short, loose=True)
            if start and words[start - 1] in ("minus", "negative"):
                yield Spelling(start - 1, start, ("sign", "minus"), short)
            if following and (end := _end_of_cents(words, number, following)):
                cents = english_numbers.value_of(words[following.start : following.stop])
                yield Spelling(start, end, (value, words[stop].rstrip("s"), cents), short)
        else:
            plain = tuple(known.plain_forms.get(word, word) for word in own)
            yield Spelling(start, stop, plain, short, loose=True)
        if unit := known.unit_after(words, stop):
            names = known.units[unit]
            for name in names or [unit]:
                yield Spelling(
                    stop, stop + len(unit), ("unit", name), bool(names) and unit not in names
                )


def _end_of_cents(words: Words, whole: range, cents: range) -> int | None:
    """Of "four dollars fifty", or of "four dollars and fifty cents"."""
    named = words[cents.stop : cents.stop + 1] in (["cents"], ["pence"])
    between = words[whole.stop : cents.start]
    if between and between[0] in _CURRENCIES and between[1:] in ([], ["and"] * named):
        return cents.stop + named
    return None


def contraction_spellings(words: Words) -> Iterator[Spelling]:
    for start in compress(count(), map(_OPENERS.__contains__, words)):
        for stop in range(start + 1, min(start + 3, len(words)) + 1):
            for full in _WORDINGS.get(tuple(words[start:stop]), ()):
                yield Spelling(start, stop, Contraction(full))


def split_spellings(
    words: Words, vocabulary: Collection[str], language: str, strict: bool
) -> Iterator[Spelling]:
    """Runs of words that someone else typed as one, such as "air tight" and "u s a".

    `strict` leaves out those that could as well be other words, such as "a part".
    """
    joined: Words = words
    for parts in range(2, _MOST_PARTS + 1):
        joined = list(map(add, joined, words[parts - 1 :]))
        for start in compress(count(), map(vocabulary.__contains__, joined)):
            own = words[start : start + parts]
            attached = all(isinstance(word, Attached) for word in own[1:])
            sure = attached or max(map(len, own)) == 1 or min(map(len, own)) >= _LONG_PART
            if (sure or not strict) and _means_the_same(own, joined[start], language):
                yield Spelling(start, start + parts, Compound(joined[start]))
        if parts == 3 and min(map(len, joined), default=9) > parts:
            return  # Only initials come in more parts than these.


def _means_the_same(parts: Words, whole: str, language: str) -> bool:
    """Not "now here" and "nowhere", nor "1 5" and "15"."""
    negating = negations(language) or frozenset()
    same_sense = (whole in negating) == (not negating.isdisjoint(parts))
    return same_sense and not whole[0].isdecimal() and not is_unspaced(whole)
