"""What a word of the spoken form is, in any script."""

import unicodedata
from collections.abc import Iterable
from itertools import pairwise

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_LETTER = rf"[[\p{{L}}\p{{Nd}}\p{{Nl}}]--[{_UNSPACED}]]"
_CHARACTER = rf"[[{_UNSPACED}]&&[\p{{L}}\p{{N}}]]\p{{M}}*"
# Arrows and ">>" are layout, and a tilde on a word is an ornament.
_SIGN = r"[&^%‰°+±−×÷⁄≤≥≠≈⁰¹²³⁴-⁹\p{Sc}]|(?<![<>=-])[<>=](?![<>=-])|(?<!\S)~(?!\S)"
# Joiners are part of Persian and Indic spelling.
_WORD = regex.compile(
    rf"{_CHARACTER}|[0-9]+[.,][0-9]+"
    rf"|{_LETTER}(?:{_LETTER}|\p{{M}}|['\u200c\u200d](?={_LETTER}))*|{_SIGN}",
    regex.V1,
)
_IS_UNSPACED = regex.compile(rf"[{_UNSPACED}]")
_BEFORE_CHARACTER = regex.compile(
    rf"(?<=[\p{{L}}\p{{N}}\p{{M}}][^\p{{L}}\p{{N}}\p{{M}}\p{{Ps}}\p{{Pi}}]{{0,4}})"
    rf"(?=[\p{{Ps}}\p{{Pi}}]?{_CHARACTER})|(?<={_CHARACTER}[\p{{Po}}--[.]]?)(?={_LETTER})",
    regex.V1,
)


class Shorthand(str):
    """A word that was typed in digits, so that how it was said is a guess."""

    __slots__ = ()


class Attached(str):
    """A word that was typed with no space before it, as in "e-mail" and "U.S."."""

    __slots__ = ()


def find_words(text: str) -> list[str]:
    """Runs of letters, single characters of a script without spaces, and signs that are said."""
    return _WORD.findall(unicodedata.normalize("NFC", text))


def lower_case(word: str, language: str) -> str:
    # Python lowers "İ" to two code points, and knows nothing of Turkish "I".
    if language in ("tr", "az"):
        word = word.replace("I", "ı")
    return unicodedata.normalize("NFC", word.replace("İ", "i").lower())


def join_words(words: Iterable[str]) -> str:
    """Spaces between the words, except between two characters of a script that has none."""
    words = list(words)
    text = " ".join(words)
    if text.isascii():
        return text
    return words[0] + "".join(
        word if is_unspaced(before) and is_unspaced(word) else f" {word}"
        for before, word in pairwise(words)
    )


def is_unspaced(word: str) -> bool:
    return _IS_UNSPACED.match(word) is not None


def split_unspaced(chunk: str) -> list[str]:
    """Each character of a script without spaces, with the punctuation around it."""
    if chunk.isascii() or not _IS_UNSPACED.search(chunk):
        return [chunk]
    return list(_BEFORE_CHARACTER.split(chunk))
