"""Finds the stretches of a text that others may spell differently, and what each stands for."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, compress, count
from operator import add
from typing import NamedTuple

from crowdscribe.text.equivalence import english_numbers
from crowdscribe.text.equivalence.contractions import CONTRACTIONS
from crowdscribe.text.equivalence.negations import negations
from crowdscribe.text.equivalence.quantities import NumberWords, number_words
from crowdscribe.text.words import Attached, Shorthand, is_unspaced

Words = Sequence[str]

_FULL_FORMS = {full: [full] for wordings in CONTRACTIONS.values() for full in wordings}
_WORDINGS = _FULL_FORMS | CONTRACTIONS
_OPENERS = frozenset(wording[0] for wording in _WORDINGS)
_CONTRACTED = {short[0]: full for short, full in CONTRACTIONS.items() if len(short) == 1}
_OPTIONAL = {*english_numbers.SCALES, *english_numbers.NOUGHTS, *english_numbers.FRACTIONS}
_OPTIONAL |= {"point", "negative", "cents", "pence"}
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


def may_spell_numbers_apart(vocabulary: set[str], known: NumberWords) -> bool:
    """A quick test, which spares most clips the search. "Twenty five" has only one spelling."""
    if not known.any_numeral(vocabulary):
        return False
    return known.language != "en" or not _english_signs_of_variants().isdisjoint(vocabulary)


@cache
def _english_signs_of_variants() -> set[str]:
    units = number_words("en").units
    return _OPTIONAL | {short[-1] for short, names in units.items() if names}


def may_contract_apart(vocabulary: set[str]) -> bool:
    """Likewise: whether the words of some contraction are there in another form too."""
    meant = [full for word in vocabulary & _CONTRACTED.keys() for full in _CONTRACTED[word]]
    verbs = [full[0] if full[-1] == "not" else full[-1] for full in meant]
    return len(set(verbs)) < len(verbs) or any(map(vocabulary.issuperset, meant))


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


def compounds_in(texts: Sequence[Words], vocabulary: set[str]) -> set[str]:
    """The words that some text has as a run of words, such as "air tight" and "u s a"."""
    words = [word for text in texts for word in (*text, "   ")]
    joined, found = words, set()
    for parts in range(2, _MOST_PARTS + 1):
        joined = list(map(add, joined, words[parts - 1 :]))
        found |= vocabulary.intersection(joined)
        # Only initials come in more than three parts.
        if parts == 3 and 3 not in map(len, joined):
            break
    return found


def compound_spellings(
    words: Words, compounds: set[str], firsts: set[str], language: str, strict: bool
) -> Iterator[Spelling]:
    """`strict` leaves out the runs that could as well be other words, such as "a part".

    `firsts` has every beginning of the `compounds`.
    """
    for start in compress(count(), map(firsts.__contains__, words)):
        for parts, whole in enumerate(accumulate(words[start : start + _MOST_PARTS]), 1):
            if whole in compounds:
                own = words[start : start + parts]
                attached = all(isinstance(part, Attached) for part in own[1:])
                sure = attached or max(map(len, own)) == 1 or min(map(len, own)) >= _LONG_PART
                if (sure or not strict) and _means_the_same(own, whole, language):
                    yield Spelling(start, start + parts, Compound(whole))


def _means_the_same(parts: Words, whole: str, language: str) -> bool:
    """Not "now here" and "nowhere", nor "1 5" and "15"."""
    negating = negations(language) or frozenset()
    same_sense = (whole in negating) == (not negating.isdisjoint(parts))
    return same_sense and not whole[0].isdecimal() and not is_unspaced(whole)
