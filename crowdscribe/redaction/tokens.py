"""A text's words by how they sound, so that spellings and ways of writing a number agree.

>>> [token.key for token in tokens_of("Philip, twenty-three", "en")]
['filip', '2', '3']
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from crowdscribe.text.reading.number_words import has_speller, spell_integer
from crowdscribe.text.tags import TAG, private_tag
from crowdscribe.text.words import find_words, is_unspaced

_WORD = regex.compile(
    r"(?P<digits>\d+)(?:(?:st|nd|rd|th)\b|[ºª])?|(?P<tag>\[(?:inaudible|beep|tone|tono|pitido)\])"
    r"|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]\p{M}*"
    r"|(?:[\p{L}\p{M}\p{Cf}--\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|['’](?=\p{L}))+",
    regex.IGNORECASE | regex.V1,
)
_SOUNDS = [
    (re.compile(spelling), sound)
    for spelling, sound in [
        ("ph", "f"), ("c(?=[eiy])|z", "s"), ("qu?|ck?", "k"), ("x", "ks"), ("y|ee|ie$", "i"),
        ("v", "b"), ("(?<![st])h", ""), (r"(.)\1+", r"\1"),
    ]
]  # fmt: skip
_NOUGHTS, _LINKS = ("o", "oh"), ("and", "y")
_ROUND = [*range(30, 100, 10), *range(100, 1000, 100)]
_SCALES = {"hundred": "00", "thousand": "000", "mil": "000", "ciento": "100", "un": "1"}


class Token(NamedTuple):
    start: int  # in the text
    end: int
    key: str  # digits for a number, and otherwise its letters, with those that sound alike as one
    tag: str = ""  # if it is a private tag

    @property
    def is_blank(self) -> bool:
        """Someone typed a tag such as [beep], where they heard no word."""
        return not self.tag and self.key.startswith("[")


def tokens_of(text: str, language: str) -> list[Token]:
    tokens: list[Token] = []
    at = 0
    for found in TAG.finditer(text):
        if tag := private_tag(found[0]):
            tokens += [*_words(text, at, found.start(), language), Token(*found.span(), tag, tag)]
            at = found.end()
    return [*tokens, *_words(text, at, len(text), language)]


def with_tags(text: str, tokens: Sequence[Token], tags: Mapping[int, str]) -> str:
    """`tags` are by the place of a token. A run of tokens with one tag becomes that tag, once."""
    parts, at = [], 0
    for place in sorted(tags):
        if tags.get(place - 1) != tags[place]:
            parts += [text[at : tokens[place].start], tags[place]]
        at = tokens[place].end
    return "".join([*parts, text[at:]])


def _words(text: str, start: int, stop: int, language: str) -> list[Token]:
    found = list(_WORD.finditer(text, start, stop))
    numbers = _number_words(language)
    plain = [word["digits"] or plain_letters(word[0]) for word in found]
    digits = [word if word.isdecimal() else numbers.get(word) for word in plain]
    keys: list[str] = []
    open_zeros = None  # the place of a round number that the next may fill, as in "twenty one"
    for at, word in enumerate(plain):
        before, after = digits[at - 1] if at else None, "".join(filter(None, digits[at + 1 :][:1]))
        if word in _NOUGHTS and (before or after):
            digits[at] = "0"
        if word in _LINKS and open_zeros is not None and after:
            keys.append("")
        elif (own := digits[at]) is None:
            keys.append(found[at][0].lower() if found[at]["tag"] else sound_key(word))
            open_zeros = None
        else:
            if (
                open_zeros is not None
                and own[0] != "0"
                and keys[open_zeros].endswith("0" * len(own))
            ):
                keys[open_zeros] = keys[open_zeros][: -len(own)]
            keys.append(own)
            runs_on = not word.isdecimal() and not text.startswith((",", "."), found[at].end())
            open_zeros = at if runs_on and len(own) > 1 else None
    return [Token(*word.span(), key) for word, key in zip(found, keys, strict=True)]


@lru_cache(maxsize=1 << 16)
def plain_letters(word: str) -> str:
    """Without case, accents or a possessive."""
    if is_unspaced(word):
        return word
    bare = re.sub("['’]s$", "", unicodedata.normalize("NFKD", word.casefold()))
    return "".join(filter(str.isalnum, bare))


@lru_cache(maxsize=1 << 16)
def sound_key(letters: str) -> str:
    key = letters
    for spelling, sound in _SOUNDS:
        key = spelling.sub(sound, key)
    return key or letters


@lru_cache(maxsize=32)
def _number_words(language: str) -> dict[str, str]:
    """The digits of each word that is a number by itself. People mix English and Spanish."""
    code = language if language != "mixed" and has_speller(language) else "en"
    words = {}
    for one in dict.fromkeys(["en", code, *(["es"] if language == "mixed" else [])]):
        for form, numbers in [("ordinal", range(1, 31)), ("cardinal", [*range(30), *_ROUND])]:
            for number in numbers:
                if len(said := find_words(spell_integer(str(number), one, form))) == 1:
                    words[plain_letters(said[0])] = str(number)
    return words | _SCALES
