"""Finding given names and phrases, however a machine or a typist spelled them.

Hiding a word too many costs less than missing a name, so the search leans that way.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from crowdscribe.redaction.tokens import Token, plain_letters, tokens_of, with_tags

NAME = "[name]"
# These are in many names, and name nobody.
_PARTICLES = frozenset(
    [
        "the",
        "and",
        "del",
        "los",
        "las",
        "van",
        "von",
        "der",
        "den",
        "bin",
        "ibn",
        "san",
        "mrs",
        "miss",
        "mister",
        "doctor",
        "doctora",
        "dra",
        "sra",
        "nurse",
        "senor",
        "senora",
        "don",
        "dona",
        "de",
        "la",
        "el",
        "da",
        "di",
        "le",
        "of",
        "dr",
        "mr",
        "ms",
        "sr",
        "jr",
    ]
)
_OPENS_A_SENTENCE = re.compile(r"(?:^|[.!?…¿¡\n])\W*$")
_BETWEEN_PARTS = re.compile(r"[;，、]|,(?!\d{3}\b(?!-))")
_SHORTEST_PART = 4  # letters, or "Gary, IN" would hide every "in"
_LIKE_A_NAME, _LIKE_A_WORD, _LIKE_WORDS = 0.74, 0.84, 0.8
_LONG_NUMBER = 7  # digits, of which one may be misheard
_MOST_REMEMBERED = 1 << 18


class Term(NamedTuple):
    id: int
    text: str
    tag: str


class Match(NamedTuple):
    places: range  # of tokens
    tag: str
    term: int | None = None  # None for a tag that someone typed


class _Pattern(NamedTuple):
    term: Term
    words: int


def _parts(term: Term) -> list[Term]:
    """As in "Springfield, Illinois", or a list on one line. A phrase's commas part nothing."""
    texts = [] if term.tag == "[hidden]" else _BETWEEN_PARTS.split(term.text)
    return [term._replace(text=text) for text in texts if len(texts) > 1]


class Finder:
    """A person's name is also found by each of its words, and others by what commas part."""

    def __init__(self, terms: Iterable[Term], languages: Sequence[str]) -> None:
        self._patterns: dict[str, _Pattern] = {}
        self._letters: set[str] = set()
        self.longest = 0  # the most tokens that one match may have
        for term in terms:
            for language in languages:
                self._add(term, tokens_of(term.text, language))
                for part in _parts(term):
                    tokens = tokens_of(part.text, language)
                    letters = sum(len(token.key) for token in tokens)
                    if letters >= _SHORTEST_PART and (term.tag != "[date]" or len(tokens) > 1):
                        self._add(part, tokens)
        self._keys = list(self._patterns)
        self._most_letters = max(map(len, self._keys), default=0) * 5 // 4 + 1
        self._nearest: dict[str, tuple[str, float]] = {}

    def __bool__(self) -> bool:
        return bool(self._keys)

    def _add(self, term: Term, tokens: list[Token]) -> None:
        if whole := "".join(token.key for token in tokens):
            self._patterns[whole] = _Pattern(term, len(tokens))
            self.longest = max(self.longest, len(tokens) + 2 + 2 * sum(map(str.isdecimal, whole)))
            self._letters.add(plain_letters(term.text))
        for token in tokens if term.tag == NAME else ():
            letters = plain_letters(term.text[token.start : token.end])
            if len(letters) > 1 and token.key.isalpha() and letters not in _PARTICLES:
                self._patterns.setdefault(token.key, _Pattern(term, 1))
                self._letters.add(letters)

    def matches(self, text: str, tokens: Sequence[Token]) -> list[Match]:
        """In order, and with the private tags that the text has already. None overlap."""
        taken = {at for at, token in enumerate(tokens) if token.tag}
        found = [Match(range(at, at + 1), tokens[at].tag) for at in taken]
        for _, match in sorted(self._candidates(text, tokens), key=lambda pair: -pair[0]):
            if taken.isdisjoint(match.places):
                taken.update(match.places)
                found.append(match)
        return sorted(found, key=lambda match: match.places.start)

    def hidden(self, text: str, language: str) -> str:
        """For a text that has no sound to go with it."""
        tokens = tokens_of(text, language)
        found = (match for match in self.matches(text, tokens) if match.term is not None)
        return with_tags(text, tokens, {at: one.tag for one in found for at in one.places})

    def is_in(self, text: str, language: str) -> bool:
        return bool(self) and self.hidden(text, language) != text

    def is_in_label(self, label: str, language: str) -> bool:
        """A file's name may run its words together."""
        letters = plain_letters(label)
        within = any(len(own) > 3 and own in letters for own in self._letters)
        return within or self.is_in(label, language)

    def _candidates(self, text: str, tokens: Sequence[Token]) -> Iterator[tuple[float, Match]]:
        """Each with its worth: the letters that agree, less those that do not."""
        for first, token in enumerate(tokens):
            key = ""
            for last in range(first, min(first + self.longest, len(tokens))):
                key += tokens[last].key
                if tokens[last].tag or not token.key or len(key) > self._most_letters:
                    break
                near, likeness = self._near(key)
                places = range(first, last + 1)
                if likeness and self._fits(text, tokens[first : last + 1], near, likeness):
                    term = self._patterns[near].term
                    yield len(near) * (2 * likeness - 1), Match(places, term.tag, term.id)

    def _near(self, key: str) -> tuple[str, float]:
        if key not in self._nearest:
            if len(self._nearest) > _MOST_REMEMBERED:
                self._nearest.clear()
            scorer = Levenshtein.normalized_similarity
            best = process.extractOne(key, self._keys, scorer=scorer, score_cutoff=_LIKE_A_NAME)
            self._nearest[key] = (best[0], best[1]) if best else ("", 0)
        return self._nearest[key]

    def _fits(self, text: str, tokens: Sequence[Token], near: str, likeness: float) -> bool:
        key, start = "".join(token.key for token in tokens), tokens[0].start
        wanted, digits = (re.sub(r"\D", "", one) for one in (near, key))
        if wanted or digits:
            slips = Levenshtein.distance(wanted, digits)
            return slips <= (len(wanted) >= _LONG_NUMBER) and likeness >= _LIKE_WORDS
        written = text[start : tokens[-1].end]
        if plain_letters(written) in self._letters and len(tokens) <= self._patterns[near].words:
            return True
        if len(tokens) > 1:
            least = _LIKE_WORDS if self._patterns[near].words > 1 else _LIKE_A_WORD
            return len(near) >= 5 and likeness >= least
        if written[0].isupper() and not _OPENS_A_SENTENCE.search(text[max(start - 6, 0) : start]):
            return len(near) >= 3 or likeness == 1
        least = _LIKE_WORDS if written[0].isupper() else _LIKE_A_WORD
        return len(near) >= 4 and likeness >= least
