"""Tells which language a few words are in, for clips that mix languages."""

from collections.abc import Collection, Sequence
from functools import lru_cache

import regex

from crowdscribe.text.languages import MIXED, code_or_mixed, commonest_language

# A few words fit many languages about as well, so the widely spoken ones start ahead.
WIDESPREAD = ("en", "es", "fr", "de", "pt", "it", "ru", "ar", "hi", "zh", "ja", "ko")
_HEAD_START = 8  # nats, as are the leads
_SLIGHT_LEAD, _CLEAR_LEAD = 1, 5
_SENTENCES = regex.compile(r"(?<=[.!?…])\s+|\s+(?=[¿¡])")
_DIGIT, _SPANISH = regex.compile(r"\d"), regex.compile(r"[¿¡]|[ñáíóú].*[ñáíóú]")
_MOST_CHARACTERS = 2000


def language_of(words: str, among: Collection[str] = ()) -> str:
    """Empty where none leads."""
    fits = {
        code: fit + _HEAD_START * (code in WIDESPREAD)
        for code, fit in _fits(words).items()
        if code in among or not among
    }
    second, first = sorted(fits, key=fits.__getitem__)[-2:]
    return first if fits[first] - fits[second] > _SLIGHT_LEAD else ""


def clip_language(texts: Sequence[str], marks: Sequence[str | None], default: str) -> str:
    """The commonest mark, or MIXED where the marks leave room for it and the sentences show it."""
    code = commonest_language(marks, default)
    named = {code_or_mixed(mark) for mark in marks} - {None}
    if code == MIXED or named == {code}:
        return code
    text = max(texts, key=len, default="")[:_MOST_CHARACTERS]
    # With no mark, only a number is worth the time that the identifier takes to load.
    if not named and not (_DIGIT.search(text) and (code != "en" or _SPANISH.search(text))):
        return code
    if len(sentences := _SENTENCES.split(text)) < 2:
        return code
    rivals = {code, "en", *filter(None, named)} - {MIXED}
    rivals = rivals if len(rivals) > 1 else {"en", "es"}
    found = {clear_leader(sentence, rivals) for sentence in sentences}
    return MIXED if len(found - {""}) > 1 else code


def clear_leader(sentence: str, rivals: Collection[str]) -> str:
    """The one of these languages that it is plainly in, or else empty."""
    words = [word for word in sentence.split() if any(map(str.isalpha, word))]
    fits = {code: fit for code, fit in _fits(" ".join(words)).items() if code in rivals}
    if len(words) < 2 or len(fits) < 2:
        return ""
    second, first = sorted(fits, key=fits.__getitem__)[-2:]
    return first if fits[first] - fits[second] > _CLEAR_LEAD else ""


@lru_cache(maxsize=256)
def _fits(words: str) -> dict[str, float]:
    from py3langid import rank  # Its model takes most of a second to load.

    return dict(rank(words))
