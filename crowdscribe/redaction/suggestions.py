"""What in a draft looks like a person, a place, a date or a number. It misses things.

People and places are told by their capitals, and by the words before them in English and Spanish.
Dates and numbers are told in any language whose months and number words are known.
"""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

import regex
from babel.dates import get_day_names, get_month_names

from crowdscribe.redaction.tokens import Token, plain_letters, tokens_of
from crowdscribe.text.languages import MIXED, locale_of


class Kind(StrEnum):
    PERSON = "person"
    PLACE = "place"
    DATE = "date"
    PHONE = "telephone number"
    RECORD = "record number"

    @property
    def tag(self) -> str:
        return {Kind.PERSON: "[name]", Kind.PLACE: "[place]", Kind.DATE: "[date]"}.get(
            self, "[number]"
        )


class Suggestion(NamedTuple):
    start: int  # in the text
    end: int
    kind: Kind


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _ending(phrases: str) -> regex.Pattern[str]:
    return regex.compile(rf"(?:^| )(?:{phrases})$")


_TITLES = _words(
    "mr mrs ms miss mister missus dr doctor nurse professor sr sra srta dra doctora senor senora"
    " senorita don dona enfermera enfermero licenciado licenciada"
)
_BEFORE_A_NAME = _ending(
    r"(?:(?:last|first|sur) ?)?name (?:is|was)|(?:is|was) (?:called|named)|me llamo|se llama"
    r"|(?:nombre|apellido) es|mr|mrs|ms|mister|missus|dr|dra|sr|sra|srta|dona"
)
_BEFORE_A_PLACE = _ending(r"in|at|from|near|on|to|into|visit(?:ed)?|en|de|desde|hacia|hasta|al?")
_HOME = _ending(r"lives? (?:in|on|at)|born in|moved to|viv(?:o|e|en|imos) en|naci en|soy de")
_PLACE_WORDS = _words(
    "street st avenue ave road rd lane drive boulevard way court square hospital clinic county city"
    " school university park calle avenida colonia barrio plaza carretera clinica escuela ciudad"
)
_STREETS = _words("street avenue road lane boulevard")
_CALLES = _words("calle avenida colonia")
_BEFORE_A_RECORD = regex.compile(
    r"\b(?:record|chart|mrn|policy|account|member|case|claim|id|security|insurance|zip|licen[sc]e"
    r"|passport|reference|expediente|poliza|cuenta|historia|folio|seguro|postal|afiliacion|dni)\b"
)
_BEFORE_A_PHONE = regex.compile(
    r"\b(?:(?:tele)?phone|cell|mobile|call|reach|tel[eé]fono|celular|llam)"
)
_BEFORE_A_YEAR = _ending(r"born in|naci en|nacio en")
_WITHIN_A_NAME = _words("de del la los las van von da di bin al")
_WITHIN_A_DATE = _words("of the de del and y")
# These often have a capital, open a sentence before a name, or follow a cue, and are no names.
_COMMON = _words(
    "i im ive id ill ok okay yes no yeah well so and but or then now hello hi hey good thanks thank"
    " please sorry oh um uh the a an this that it its is are was my your his her our their he she"
    " we they you what when where who how why did do does can could would should have has not in on"
    " at to from for with call ask tell see dear right sure alright actually also first next today"
    " yesterday tomorrow said told says will english spanish god mom dad if as after before"
    " si hola bueno buenos buenas gracias pues entonces bien el la los las un una mi su tu yo es"
    " soy y pero que como cuando donde por para con en de claro vale perdon disculpe mire oiga hoy"
    " ayer manana ahora dios me se le lo al dijo llame"
)
_SENTENCE_END = regex.compile(r"[.!?…¿¡:\n\"“]")
_LEAST_DIGITS, _LEAST_CUED_DIGITS, _PHONE_DIGITS = 5, 3, (7, 10, 11)
_CUE_WORDS = 6


def suggestions_in(text: str, language: str) -> list[Suggestion]:
    """In order. None overlap."""
    reading = _Reading(text, language)
    taken: set[int] = set()
    found = []
    for places, kind in [
        *reading.dates(),
        *reading.streets(),
        *reading.numbers(),
        *reading.names(),
    ]:
        if taken.isdisjoint(places):
            taken.update(places)
            first, last = reading.tokens[places[0]], reading.tokens[places[-1]]
            found.append(Suggestion(first.start, last.end, kind))
    return sorted(found)


Found = Iterator[tuple[range, Kind]]


class _Reading:
    def __init__(self, text: str, language: str) -> None:
        self.text, self.language = text, language
        self.tokens: Sequence[Token] = tokens_of(text, language)
        self.written = [text[token.start : token.end] for token in self.tokens]
        self.words = ["" if t.tag else plain_letters(text[t.start : t.end]) for t in self.tokens]
        self.months, self.days = _calendar(language)

    def _word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def _before(self, at: int) -> str:
        return " ".join(self.words[max(at - _CUE_WORDS, 0) : at])

    def _gap(self, at: int) -> str:
        """What stands between this token and the one before."""
        return self.text[self.tokens[at - 1].end if at else 0 : self.tokens[at].start]

    def _is_number(self, at: int) -> bool:
        """A word within a number, such as the "hundred" of 134, has no digits of its own."""
        return 0 <= at < len(self.tokens) and (self.tokens[at].key or "0").isdecimal()

    def _opens(self, at: int) -> bool:
        return not at or (
            bool(_SENTENCE_END.search(self._gap(at))) and self._word(at - 1) not in _TITLES
        )

    def _number_runs(self) -> Iterator[range]:
        first = 0
        for at in range(len(self.tokens) + 1):
            if not self._is_number(at) or (at > first and regex.search(r"[.!?] ", self._gap(at))):
                if at > first:
                    yield range(first, at)
                first = at if self._is_number(at) else at + 1

    def dates(self) -> Found:
        runs = list(self._number_runs())
        starting, ending = {run.start: run for run in runs}, {run.stop: run for run in runs}
        for at, word in enumerate(self.words):
            if word in self.months:
                first, stop = at, at + 1
                if run := ending.get(at - (self._word(at - 1) in _WITHIN_A_DATE)):
                    first = run.start
                for _ in ("day", "year"):
                    if run := starting.get(stop + (self._word(stop) in _WITHIN_A_DATE)):
                        stop = stop if self._opens(run.start) else run.stop
                # "One may" and "may one" are verbs.
                if stop - first > 1 and (
                    word != "may" or self.written[at] == "May" or stop - first > 2
                ):
                    yield range(first, stop), Kind.DATE
        for run in runs:
            written = self.text[self.tokens[run.start].start : self.tokens[run[-1]].end]
            numeric = regex.fullmatch(r"\d{1,2}([/.-])\d{1,2}\1\d{2,4}|\d{4}-\d\d-\d\d", written)
            if numeric or _BEFORE_A_YEAR.search(self._before(run.start)):
                yield run, Kind.DATE

    def streets(self) -> Found:
        """With the number of the house, and whether or not the draft has capitals."""
        ending = {run.stop: run.start for run in self._number_runs()}
        for at, word in enumerate(self.words):
            if word in _STREETS and self._may_name(at - 1) and not self._opens(at):
                first = at - 1 - (self._is_capital(at - 2) and not self._opens(at - 2))
                yield range(ending.get(first, first), at + 1), Kind.PLACE
            elif word in _CALLES and self._may_name(at + 1) and not self._opens(at + 1):
                stop = self._name_from(at + 1).stop
                while self._is_number(stop) and not self._opens(stop):
                    stop += 1
                yield range(at, stop), Kind.PLACE

    def numbers(self) -> Found:
        for run in self._number_runs():
            digits = "".join(self.tokens[at].key for at in run)
            before = self._before(run.start)
            record, phone = _BEFORE_A_RECORD.search(before), _BEFORE_A_PHONE.search(before)
            cued = bool(record or phone) and len(digits) >= _LEAST_CUED_DIGITS
            if cued or (len(digits) >= _LEAST_DIGITS and not digits.endswith("000")):
                lettered = run.start > 0 and not self._gap(run.start).strip("-")  # as in AB-1234
                is_phone = not record and (phone or len(digits) in _PHONE_DIGITS)
                yield range(run.start - lettered, run.stop), Kind.PHONE if is_phone else Kind.RECORD

    def names(self) -> Found:
        cased = self.text != self.text.lower() and not self.text.isupper()
        for at in range(len(self.tokens)):
            before = self._before(at)
            cue = not self._opens(at) and (_BEFORE_A_NAME.search(before) or _HOME.search(before))
            titled = self._word(at - 1) in _TITLES and not self._gap(at).strip(". ")
            if not self._may_name(at):
                continue
            if cased and self._is_capital(at):
                places = self._name_from(at)
                addressed = at + 1 < len(self.tokens) and "," in self._gap(at + 1)
                if len(places) > 1 or addressed or not self._opens(at):
                    yield places, self._kind_of(places)
            elif cue or (titled and not cased):
                full = not cased and not titled and self._may_name(at + 1)
                places = range(at, at + 1 + full)
                yield places, self._kind_of(places)

    def _may_name(self, at: int) -> bool:
        word = self._word(at)
        known = word in _COMMON or word in _TITLES or word in self.days
        return len(word) > 1 and not known and self.tokens[at].key.isalpha()

    def _is_capital(self, at: int) -> bool:
        return (
            self._may_name(at) and self.written[at][0].isupper() and not self.written[at].isupper()
        )

    def _name_from(self, first: int) -> range:
        stop = at = first + 1
        while at < len(self.tokens) and not self._gap(at).strip(" -"):
            if self._is_capital(at):
                stop = at + 1
            elif self.words[at] not in _WITHIN_A_NAME:
                break
            at += 1
        return range(first, stop)

    def _kind_of(self, places: range) -> Kind:
        if all(self.words[at] in self.months for at in places) and self._word(places[0] - 1) in (
            "in",
            "en",
        ):
            return Kind.DATE
        has_place_word = any(self._word(at) in _PLACE_WORDS for at in [places[0] - 1, *places])
        after_a_cue = _BEFORE_A_PLACE.search(self._before(places.start))
        return Kind.PLACE if has_place_word or after_a_cue else Kind.PERSON


@lru_cache(maxsize=32)
def _calendar(language: str) -> tuple[frozenset[str], frozenset[str]]:
    """The months and the days of the week. People mix English and Spanish."""
    locales = [locale_of(code) for code in {"en", "es", language} - {MIXED}]
    months = (name for one in locales for name in get_month_names("wide", locale=one).values())
    days = (name for one in locales for name in get_day_names("wide", locale=one).values())
    return frozenset(map(plain_letters, months)), frozenset(map(plain_letters, days))
