"""What typists write over the captions, and the names that are learned from it.

The captions keep their words and times. Only `written` changes, so a correction can be taken back.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from crowdscribe.audio.samples import Seconds
from crowdscribe.captions.lines import shown_text
from crowdscribe.captions.words import CaptionWord
from crowdscribe.text.glossary import (
    EVERYDAY,
    KNOWN,
    RARE,
    Glossary,
    closeness,
    glossary_of,
    is_inflection,
)
from crowdscribe.text.normalise import spoken_words
from crowdscribe.text.spelling import bare, closing_mark, ends_sentence, following, respelled_as
from crowdscribe.text.tags import TAG

MAX_CHARACTERS = 120
MAX_SECONDS: Seconds = 15  # of speech that one correction covers
MAX_NAMES = 200  # the latest are kept
_DOUBTFUL = 0.8
_DRIFT: Seconds = 1  # of a word's time, from a provisional showing to the finished captions
_REACH: Seconds = 3  # back to a word that a correction may follow
_SAME_AS_HEARD, _SAME_AS_TEXT = 0.8, 0.4  # worth this many seconds of drift
_NAME_WORDS = 4
_COMMONEST_NAME = 5.0  # on the Zipf scale, where "There" is above it
# The least closeness to a name: of a rare word that it was heard as, a common one, and a near miss.
_RARE_MISHEARING, _COMMON_MISHEARING, _NEAR_MISS = 0.33, 0.45, 0.8
_POSSESSIVE = "'s"

_Said = tuple[str, ...]


class Correction(NamedTuple):
    """`text` goes in place of `heard`, which was said from `start` to `end`."""

    start: Seconds
    end: Seconds
    heard: str
    text: str


class _Name(NamedTuple):
    spelling: str
    since: Seconds


def is_doubtful(word: CaptionWord) -> bool:
    return word.confidence is not None and word.confidence < _DOUBTFUL


class Corrections:
    """In the order in which they were made. `terms` are a glossary's, and are never respelled."""

    def __init__(
        self, corrections: Iterable[Correction], language: str, terms: Sequence[str] = ()
    ) -> None:
        self._all, self._language = list(corrections), language
        self._terms = glossary_of(tuple(terms), language)
        self._names: dict[_Said, _Name] = {}
        self._misheard: dict[_Said, _Said] = {}
        for one in self._all:
            if found := _name_in(one.heard, one.text, language):
                self._learn(*found, one.start)
        self.names = [name.spelling for name in self._names.values()]
        self._glossary = Glossary([*self.names, *map(" ".join, self._misheard)], language)
        self._meant = lru_cache(10_000)(self._name_meant_by)

    def applied(self, words: Sequence[CaptionWord]) -> list[CaptionWord]:
        """As many words as were given. What a person wrote for a place overrules a learned name."""
        mended, starts = list(words), [word.start for word in words]
        if self._names:
            self._spell_names(mended)
        for one in self._all:
            if words and one.end > starts[0]:
                _apply(one, mended, starts)
        return mended

    def _learn(self, misheard: _Said, name: _Said, spelling: str, since: Seconds) -> None:
        # A name that is itself corrected was a slip.
        since = min(since, self._names.pop(misheard, _Name("", since)).since)
        since = min(since, self._names.pop(name, _Name("", since)).since)
        self._names[name] = _Name(spelling, since)
        if len(self._names) > MAX_NAMES:
            del self._names[next(iter(self._names))]
        meant = {old: name if new == misheard else new for old, new in self._misheard.items()}
        commonness = self._terms.commonness(misheard) if misheard else EVERYDAY
        least = _RARE_MISHEARING if commonness < EVERYDAY else _COMMON_MISHEARING
        if commonness < KNOWN or closeness(misheard, name) >= least:
            meant[misheard] = name
        self._misheard = {old: new for old, new in meant.items() if new in self._names}

    def _spell_names(self, words: list[CaptionWord]) -> None:
        at = 0
        while at < len(words):
            stops = range(at + 1, min(at + _NAME_WORDS, len(words)) + 1)
            rivals = [(found, stop) for stop in stops if (found := self._name_at(words, at, stop))]
            stop = at + 1
            if rivals:
                (_, spelling), stop = max(rivals, key=lambda rival: (rival[0][0], rival[1]))
                _write(words, range(at, stop), respelled_as(shown_text(words[at:stop]), spelling))
            at = stop

    def _name_at(self, words: list[CaptionWord], at: int, stop: int) -> tuple[float, str] | None:
        """How near these words are to a name that they may be taken for, and its spelling."""
        own = words[at:stop]
        *said, last = (word.word for word in own)
        stem = last.removesuffix(_POSSESSIVE)
        meant = self._meant((*said, last))
        ending = "" if meant and (*said, last) in self._glossary.spellings else last[len(stem) :]
        heard = (*said, stem if ending else last)
        if not (meant := self._meant(heard)):
            return None
        nearness, name = meant
        is_whole = own[0].shown and (stop == len(words) or words[stop].shown)
        is_broken = any(closing_mark(word.shown) for word in own[:-1])
        if own[0].start < name.since or is_broken or not is_whole:
            return None
        has_capital = at and own[0].shown[0].isupper() and not ends_sentence(words[at - 1].shown)
        commonness = self._terms.commonness(heard)
        is_suspect = any(map(is_doubtful, own)) and (len(own) > 1 or commonness < EVERYDAY)
        if commonness < RARE or has_capital or is_suspect:
            return nearness, name.spelling + ending
        return None

    def _name_meant_by(self, said: _Said) -> tuple[float, _Name] | None:
        if said in self._names:
            return 1, self._names[said]
        if said in self._terms.spellings:
            return None
        if said in self._misheard:
            return 1, self._names[self._misheard[said]]
        # Only what is no word at all is a near miss. The recogniser's ear judges the rest.
        if self._terms.commonness(said) < KNOWN:
            for near in self._glossary.near(said):
                name = self._names.get(self._misheard.get(near.words, near.words))
                is_other = is_inflection(said, near.words) or len(said) > len(near.words)
                if name and near.closeness >= _NEAR_MISS and not is_other:
                    return near.closeness, name
        return None


@lru_cache(maxsize=20_000)
def _name_in(heard: str, text: str, language: str) -> tuple[_Said, _Said, str] | None:
    """If what changed is a name or a rare term: what was heard, what was said, and its spelling."""
    old, new = ([w.removesuffix(closing_mark(w)) for w in own.split()] for own in (heard, text))
    for _ in ("start", "end"):
        same = Prefix.similarity(old, new)
        old, new = old[same:][::-1], new[same:][::-1]
    before, spelling = " ".join(old), " ".join(new).lstrip("\"'“‘(¿¡")
    if spelling.endswith(_POSSESSIVE):
        before, spelling = before.removesuffix(_POSSESSIVE), spelling.removesuffix(_POSSESSIVE)
    misheard, name = (tuple(spoken_words(own, language)) for own in (before, spelling))
    if not (0 < len(name) <= _NAME_WORDS and spelling[0].isalpha()) or TAG.search(heard + text):
        return None
    if misheard and misheard != name and is_inflection(misheard, name):
        return None
    has_capitals = misheard != name and not (new[0].islower() or new[-1].islower())
    commonness = glossary_of((), language).commonness(name)
    is_name = commonness < (_COMMONEST_NAME if has_capitals else EVERYDAY)
    return (misheard, name, spelling) if is_name else None


def _apply(correction: Correction, words: list[CaptionWord], starts: Sequence[Seconds]) -> None:
    if places := _place_of(correction, words, starts):
        old, text = shown_text(words[places.start : places.stop]), correction.text
        if text and not closing_mark(text) and bare(text) != bare(correction.heard):
            text += closing_mark(old)
        if places.start and bare(text) != bare(correction.heard):
            text = following(words[places.start - 1].shown, text)
        _write(words, places, text)
        return
    at = bisect_left(starts, correction.start)  # Its words have gone from the captions.
    if at and correction.start - words[at - 1].end < _REACH:
        text = f"{words[at - 1].shown} {correction.text}".strip()
        words[at - 1] = words[at - 1]._replace(written=text)


def _place_of(
    correction: Correction, words: Sequence[CaptionWord], starts: Sequence[Seconds]
) -> range | None:
    """Provisional words move and change, so their spelling counts as well as their times."""
    start, end, heard, text = correction
    worth = {_letters(text): _SAME_AS_TEXT, _letters(heard): _SAME_AS_HEARD, "": 0}
    costs = {}
    for first in range(bisect_left(starts, start - _DRIFT), bisect_left(starts, start + _DRIFT)):
        letters = ""
        for last in range(first, bisect_left(starts, end + _DRIFT)):
            letters += _letters(words[last].shown)
            own = words[first].start, words[last].end
            if worth.get(letters) or (own[0] < end and own[1] > start) or own == (start, end):
                drift = abs(own[0] - start) + abs(own[1] - end)
                costs[range(first, last + 1)] = drift - worth.get(letters, 0)
    return min(costs, key=costs.__getitem__, default=None)


@lru_cache(maxsize=4096)
def _letters(text: str) -> str:
    return "".join(bare(text))


def _write(words: list[CaptionWord], places: range, text: str) -> None:
    for at in places:
        words[at] = words[at]._replace(written=text if at == places.start else "", confidence=None)
