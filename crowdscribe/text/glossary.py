"""A project's names and terms, and the words that come near to them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extract

from crowdscribe.text.normalise import spoken_words

EVERYDAY = 4.0  # on the Zipf scale: once in 100,000 words
RARE = 2.6
KNOWN = 1.5  # the rarest that are words, and not slips
NEAR = 0.6

_SOUNDS = {
    "ph": "f",
    "ck|qu?|c(?![eiyh])": "k",
    "c(?!h)|z|^x": "s",
    "x": "ks",
    "y": "i",
    "(?<![cst])h": "",
}
_DOUBLED, _VOWELS = re.compile(r"(.)\1+"), re.compile("[aeiou]+")
_MOST_NEAR = 8
_BEFORE_A_NOTE = re.compile(r"[:\t]|(?<=\S\S)[,;](?=[^\s\d])")  # not within "N,N-" or "1,200"


class Term(NamedTuple):
    spelling: str
    note: str = ""


class Near(NamedTuple):
    words: tuple[str, ...]  # a term, as it is said
    closeness: float  # 1 for another spelling of the same sounds


def terms_in(lines: Iterable[str]) -> list[Term]:
    """A note may follow a colon, or lie in a spreadsheet's next cell. A line may be a list."""
    terms = []
    for line in lines:
        head, *rest = _BEFORE_A_NOTE.split(line.strip(' \t\r\n\ufeff,;"'), maxsplit=1)
        listed = re.split(r"[,;] ", head)
        # "Smith, Jr." is one term, and a sentence is no list.
        each = listed if len(listed) > 2 and all(one.count(" ") < 3 for one in listed) else [head]
        spellings = (" ".join(one.split()).strip('"') for one in each)
        terms += [Term(one, "".join(rest).strip(' \t,;"')) for one in spellings if one]
    return terms


class Glossary:
    def __init__(self, spellings: Iterable[str], language: str) -> None:
        self.language = language
        self.spellings: dict[tuple[str, ...], str] = {}
        self._by_sound: defaultdict[str, list[tuple[str, ...]]] = defaultdict(list)
        for spelling in spellings:
            words = tuple(spoken_words(spelling, language))
            if words and words not in self.spellings:
                self.spellings[words] = spelling
                self._by_sound[sound_of(words)].append(words)
        self._sounds = list(self._by_sound)
        self.longest = max(map(len, self.spellings), default=0)  # in words
        self.near = lru_cache(100_000)(self._near)

    def places(self, words: Sequence[str]) -> Iterator[range]:
        """Where terms stand. The longest counts, and none overlap."""
        start = 0
        while start < len(words):
            stops = range(min(start + self.longest, len(words)), start, -1)
            stop = next((at for at in stops if tuple(words[start:at]) in self.spellings), None)
            if stop:
                yield range(start, stop)
            start = stop or start + 1

    def commonness(self, words: Sequence[str]) -> float:
        """Of the rarest, on the Zipf scale. With no word list, any word may be in ordinary use."""
        counted = _zipf(self.language)
        if not counted:
            return RARE
        return min(counted.get(word, counted.get(word.removesuffix("'s"), 0)) for word in words)

    def stands_out(self, term: tuple[str, ...]) -> bool:
        """If not, as with "Will" and "US", the same word is more often not the term."""
        spelling = self.spellings[term]
        is_plain = spelling.istitle() or spelling.isupper() or spelling.islower()
        return len(term) > 1 or not is_plain or self.commonness(term) < EVERYDAY

    def _near(self, words: tuple[str, ...]) -> list[Near]:
        """The closest first."""
        found = extract(
            sound_of(words),
            self._sounds,
            scorer=Levenshtein.normalized_similarity,
            score_cutoff=NEAR - 0.1,
            limit=_MOST_NEAR,
        )
        terms = (term for sound, *_ in found for term in self._by_sound[sound])
        near = (Near(term, closeness(words, term)) for term in terms if term != words)
        return sorted((one for one in near if one.closeness >= NEAR), key=lambda one: -one[1])


@lru_cache(maxsize=8)
def glossary_of(spellings: tuple[str, ...], language: str) -> Glossary:
    return Glossary(spellings, language)


def closeness(words: Sequence[str], other: Sequence[str]) -> float:
    """From 0 to 1. A wrong vowel counts for half."""
    sounds = sound_of(words), sound_of(other)
    blurred = [_VOWELS.sub("a", sound) for sound in sounds]
    similarity = Levenshtein.normalized_similarity
    return (similarity(*sounds) + similarity(blurred[0], blurred[1])) / 2


def is_inflection(words: Sequence[str], term: Sequence[str]) -> bool:
    """As "hawks" is of "hawk": another word, and no near miss. Only English endings are known."""
    shorter, longer = sorted((" ".join(one).replace("'", "") for one in (words, term)), key=len)
    endings = ("", "s", "es", "d", "ed", "ing", "ly", "er")
    return longer.startswith(shorter) and longer.removeprefix(shorter) in endings


def sound_of(words: Sequence[str]) -> str:
    """Without spaces, accents, or the differences between letters that sound alike."""
    sound = "".join(filter(str.isalnum, unicodedata.normalize("NFD", "".join(words))))
    for letters, same in _SOUNDS.items():
        sound = re.sub(letters, same, sound)
    return _DOUBLED.sub(r"\1", sound) if sound.isascii() else "".join(words)


@cache
def _zipf(language: str) -> dict[str, float]:
    import wordfreq  # Its lists take half a second to load.

    if language not in wordfreq.available_languages():
        return {}
    bands = wordfreq.read_cBpack(wordfreq.available_languages()[language])
    return {word: wordfreq.cB_to_zipf(-at) for at, band in enumerate(bands) for word in band}
