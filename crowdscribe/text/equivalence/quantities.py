"""Finds the numbers in spoken words, with their signs and units."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress, count

from crowdscribe.text.equivalence import english_numbers
from crowdscribe.text.languages import MIXED
from crowdscribe.text.reading.code_switching import WIDESPREAD
from crowdscribe.text.reading.number_words import (
    has_speller,
    point_word,
    range_word,
    sign_words,
    spell_integer,
    unit_words,
)
from crowdscribe.text.words import find_words

Wording = tuple[str, ...]

_SAMPLE = (*range(102), *range(200, 1001, 100), 1001, 2000, 5000, 10**4, 10**6, 2 * 10**6, 10**9)
# Other forms of the words that digits are read as, written "form:plain".
_FORMS = {
    "de": "ein:eins eine:eins einen:eins einem:eins einer:eins zwo:zwei hundert:einhundert "
    "tausend:eintausend",
    "es": "un:uno una:uno veintiún:veintiuno veintiuna:veintiuno coma:punto primer:primero "
    "tercer:tercero doscientas:doscientos trescientas:trescientos cuatrocientas:cuatrocientos "
    "quinientas:quinientos seiscientas:seiscientos setecientas:setecientos "
    "ochocientas:ochocientos novecientas:novecientos",
    "fr": "une:un",
    "it": "un:uno una:uno",
    "nl": "een:één",
    "pt": "uma:um duas:dois",
    "ru": "одна:один одно:один одну:один две:два тысяча:тысяч тысячи:тысяч",
    "zh": "两:二 兩:二 〇:零 萬:万 億:亿 點:点",
}
_UNITS = [
    "mass-microgram", "mass-milligram", "mass-gram", "mass-kilogram", "mass-pound", "mass-ounce",
    "volume-milliliter", "volume-liter", "length-millimeter", "length-centimeter", "length-meter",
    "length-kilometer", "length-foot", "length-mile", "duration-millisecond", "duration-second",
    "duration-minute", "duration-hour", "speed-mile-per-hour", "speed-kilometer-per-hour",
    "temperature-celsius", "temperature-fahrenheit", "digital-megabyte", "digital-gigabyte",
]  # fmt: skip
# Short forms that CLDR lacks, and what may be said for them.
_SHORT_FORMS = {
    "en": {
        "mcg": "microgram,micrograms",
        "lbs": "pounds",
        "percent": "percent,per cent",
        "ml": "millilitre,millilitres",
        "km": "kilometre,kilometres",
        "cm": "centimetre,centimetres",
        "mm": "millimetre,millimetres",
        "kg": "kilo,kilos",
    },
    "es": {"$": "dólar,dólares,peso,pesos", "kg": "kilo,kilos"},
}
_LONGEST_SIGN = 5  # words: "less than or equal to"
_ENGLISH_UNITS = "am,pm,o'clock,dollar,pound,euro,cent,cents,pence,inch,inches,degree"


@dataclass(frozen=True)
class NumberWords:
    language: str
    numerals: frozenset[str]
    joiners: frozenset[str]  # part of a number only between numerals: "and"
    plain_forms: dict[str, str]

    def is_numeral(self, word: str) -> bool:
        return word in self.numerals or word[:1].isdecimal()

    def any_numeral(self, words: Iterable[str]) -> bool:
        if self._spelled:
            return not self.numerals.isdisjoint(words)
        return any(map(self.is_numeral, words))

    def numbers(self, words: Sequence[str]) -> Iterator[range]:
        """The places of each number's words."""
        test = self.numerals.__contains__ if self._spelled else self.is_numeral
        start = stop = -9
        for place in compress(count(), map(test, words)):
            if not self._goes_on(words, stop, place):
                if start >= 0:
                    yield range(start, stop)
                start = place - self._opens(words, place)
            stop = place + 1
        if start >= 0:
            yield range(start, stop)

    def quantities(self, words: Sequence[str]) -> Iterator[range]:
        """Numbers with their signs and units. A range is one quantity, and so is $4.50."""
        found = None
        for number in self.numbers(words):
            before = tuple(words[max(number.start - _LONGEST_SIGN, 0) : number.start])
            signs = (len(sign) for sign in self._signs if before[-len(sign) :] == sign)
            start = number.start - max(signs, default=0)
            stop = number.stop + len(self.unit_after(words, number.stop))
            if found and start <= found.stop + 1 and set(words[found.stop : start]) <= self.links:
                start = found.start
            elif found:
                yield found
            found = range(start, stop)
        if found:
            yield found

    def unit_after(self, words: Sequence[str], place: int) -> Wording:
        longest_first = (tuple(words[place : place + length]) for length in (3, 2, 1))
        return next((wording for wording in longest_first if wording in self.units), ())

    @cached_property
    def units(self) -> dict[Wording, list[Wording]]:
        """Each unit's wordings. A short one has those that may be said for it."""
        signs = sign_words(self.language)
        names = [*signs.values(), *"%°$£€¥", *_ENGLISH_UNITS.split(",")]
        units: dict[Wording, list[Wording]] = {tuple(name.split()): [] for name in names}
        for wording in self._signs | {(link,) for link in self.links}:
            units.pop(wording, None)
        language = "en" if self.language == MIXED else self.language
        shorts = [
            (unit_words(unit, language, 5, "short"), unit_words(unit, language, many))
            for unit in _UNITS
            for many in (5, 1)
        ] + [
            ((short,), tuple(name.split()))
            for short, names in _SHORT_FORMS.get(language, {}).items()
            for name in names.split(",")
        ]
        for short, name in shorts:
            if short and name:
                short = tuple(" ".join(signs.get(word, word) for word in short).split())
                units.setdefault(name, [])
                units.setdefault(short, []).append(name)
        return units

    @cached_property
    def _spelled(self) -> bool:
        """If not, digits may stay in the spoken form."""
        return self.language == "en" or bool(
            has_speller(self.language) and point_word(self.language)
        )

    @cached_property
    def _signs(self) -> set[Wording]:
        known = sign_words(self.language)
        return {tuple(known.get(sign, sign).split()) for sign in [*"−+<>≤≥±", "negative"]}

    @cached_property
    def links(self) -> set[str]:
        return {*self.joiners, range_word(self.language), sign_words(self.language).get("⁄", "⁄")}

    def _goes_on(self, words: Sequence[str], stop: int, place: int) -> bool:
        if stop < 0 or place - stop > 2:
            return False
        between = list(words[stop:place])
        if self.language != "en":
            return not between or (len(between) == 1 and between[0] in self.joiners)
        if between == ["and"]:  # "Two and three" are two numbers.
            return words[stop - 1] in english_numbers.SCALES or words[place] == "half"
        if between == ["and", "a"]:
            return words[place] in english_numbers.FRACTIONS
        return self.joiners.issuperset(between)

    def _opens(self, words: Sequence[str], place: int) -> bool:
        """Whether the word before belongs to the number, as in "a hundred" and "point five"."""
        if self.language != "en" or not place:
            return False
        counted = words[place] in english_numbers.SCALES or words[place] in ("half", "quarter")
        return words[place - 1] == ("a" if counted else "point")


@lru_cache(maxsize=64)
def number_words(language: str) -> NumberWords:
    if language == "en":
        words = english_numbers.CARDINALS | english_numbers.ORDINALS | english_numbers.FRACTIONS
        return NumberWords(
            language, words, frozenset(["and", "point", *english_numbers.NOUGHTS]), {}
        )
    if language == MIXED:
        each = list(map(number_words, WIDESPREAD))
        forms = {form: plain for one in each for form, plain in one.plain_forms.items()}
        numerals = frozenset().union(*(one.numerals for one in each))
        return NumberWords(language, numerals, frozenset().union(*(o.joiners for o in each)), forms)
    spelled = [find_words(spell_integer(str(number), language).lower()) for number in _SAMPLE]
    forms = dict(pair.split(":") for pair in _FORMS.get(language, "").split())
    numerals = frozenset(word for words in spelled for word in (words[0], words[-1]))
    joiners = {word for words in spelled for word in words} - numerals
    joiners |= set(point_word(language).split())
    numerals |= {word for pair in forms.items() if pair[1] not in joiners for word in pair}
    return NumberWords(language, numerals, frozenset(joiners | (forms.keys() - numerals)), forms)
