"""From text as people type it to the words that were spoken.

>>> spoken_form("Speaker 1: Mr. O’Neil’s 2nd [inaudible] well-known book")
"mister o'neil's second well known book"
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain, pairwise
from operator import itemgetter
from typing import NamedTuple, TypeVar

import regex

from crowdscribe.text.languages import language_code
from crowdscribe.text.normalise_numbers import spell_numbers

Value = TypeVar("Value")

_MOST_REMEMBERED = 1 << 17
_WORDS = itemgetter(1)  # of a `Piece`
_ABBREVIATIONS = {
    "en": {
        "mr": "mister",
        "mrs": "missus",
        "ms": "miss",
        "dr": "doctor",
        "st": "saint",
        "mt": "mount",
        "prof": "professor",
        "capt": "captain",
        "lt": "lieutenant",
        "sgt": "sergeant",
        "jr": "junior",
        "sr": "senior",
        "vs": "versus",
        "etc": "et cetera",
        "ok": "okay",
        "&": "and",
    },
    "es": {
        "sr": "señor",
        "sra": "señora",
        "srta": "señorita",
        "dr": "doctor",
        "dra": "doctora",
        "ud": "usted",
        "uds": "ustedes",
        "etc": "etcétera",
        "&": "y",
    },
}

_NOTES = (
    r"inaudible|unintelligible|intelligible|indistinct|unclear|crosstalk|laugh\w*|cough\w*|sighs?"
    r"|music|noise|silence|pause|applause|ininteligible|risas?|ruido|música|silencio|tos"
)
_ROLES = r"speaker|spk|person|voice|interviewer|interviewee|hablante|locutora?|persona"
_NOT_SPEECH = regex.compile(
    r"\[[^\[\]]{0,80}\]|<[^<>\s][^<>]{0,40}>|\{[^{}]{0,80}\}|【[^【】]{0,80}】"
    rf"|[(*（]\s?(?:{_NOTES})\b[^()*（）]{{0,20}}[)*）]"
    rf"|\b(?:{_ROLES}) ?#?(?:\d{{1,2}}|[b-hj-z]|a|one|two|three) ?:(?!\d)"
    rf"|^ {{0,8}}(?:speaker|interviewer|interviewee|hablante|locutora?|s\d) ?:",
    regex.IGNORECASE | regex.MULTILINE,
)
_MAY_HOLD_NOTES = re.compile(r"[\[<{【(*（:]")  # `re` finds these several times faster

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_LETTER = rf"[[\p{{L}}\p{{Nd}}\p{{Nl}}]--[{_UNSPACED}]]"
_CHARACTER = rf"[[{_UNSPACED}]&&[\p{{L}}\p{{N}}]]\p{{M}}*"
# Joiners are part of Persian and Indic spelling.
_WORD = regex.compile(
    rf"{_CHARACTER}|{_LETTER}(?:{_LETTER}|\p{{M}}|['\u200c\u200d](?={_LETTER}))*|&", regex.V1
)
_IS_UNSPACED = regex.compile(rf"[{_UNSPACED}]")
_BEFORE_CHARACTER = regex.compile(
    rf"(?<=[\p{{L}}\p{{N}}\p{{M}}][^\p{{L}}\p{{N}}\p{{M}}\p{{Ps}}\p{{Pi}}]{{0,4}})"
    rf"(?=[\p{{Ps}}\p{{Pi}}]?{_CHARACTER})|(?<={_CHARACTER}\p{{Po}}?)(?={_LETTER})",
    regex.V1,
)
_APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼ`´′", "'"))
_INVISIBLE = regex.compile(r"[[\p{Cf}\p{Variation_Selector}]--[\u200b-\u200d]]", regex.V1)
# Full-width letters, ligatures and "½". Other compatibility forms are real spelling.
_COMPATIBILITY_FORM = regex.compile(r"[\ufb00-\ufdff\ufe70-\uffef]+|[¼-¾⅓-⅞]")
_HALF_WIDTH_KANA = regex.compile(r"[\uff61-\uff9f]+")
_SCALES = frozenset(["thousand", "million", "billion", "trillion"])
_READ_BY_CONTEXT = frozenset(
    ["saint", "doctor", "dollar", "dollars", "pound", "pounds", "euro", "euros", "o'clock"]
)


class Piece(NamedTuple):
    """The shortest stretch of typing that stands for whole words: "1898," or "“Well-known"."""

    typed: str
    words: tuple[str, ...]
    spaced: bool  # whether a space came before it


class _Remembered(dict[str, Value]):
    """A bounded cache that `map` can read at the speed of a dictionary."""

    def __init__(self, compute: Callable[[str], Value]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> Value:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        self[key] = value = self._compute(key)
        return value


@lru_cache(maxsize=16)
def _chunk_reader(language: str) -> Callable[[str], Piece]:
    """From typing without a space to its piece, which may have no words."""
    return _Remembered(lambda it: Piece(it, _words_of_chunk(it, language), True)).__getitem__


def spoken_words(text: str, language: str = "en") -> list[str]:
    """Lower-case words, numbers and titles spelled out; characters, in scripts without spaces."""
    code = language_code(language) or ""
    text = _without_notes(text)
    chunks = text.split()
    if not text.isascii():
        chunks = list(chain.from_iterable(map(_split_unspaced, chunks)))
    words = _words_of(map(_chunk_reader(code), chunks))
    if code == "en" and not _READ_BY_CONTEXT.isdisjoint(words):
        return _words_of(_pieces(text, code))
    return words


def spoken_form(text: str, language: str = "en") -> str:
    return join_words(spoken_words(text, language))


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


def typed_pieces(text: str, language: str = "en") -> list[Piece]:
    """The typing behind `spoken_words`, without its tags and labels."""
    return _pieces(_without_notes(text), language_code(language) or "")


def _words_of(pieces: Iterable[Piece]) -> list[str]:
    return list(chain.from_iterable(map(_WORDS, pieces)))


def _pieces(text: str, code: str) -> list[Piece]:
    read = _chunk_reader(code)
    if text.isascii() or not _IS_UNSPACED.search(text):
        plain = list(map(read, text.split()))
        if all(map(_WORDS, plain)) and _READ_BY_CONTEXT.isdisjoint(_words_of(plain)):
            return plain
    pieces: list[Piece] = []
    opening = ""
    for chunk in text.split():
        for position, typed in enumerate(_split_unspaced(chunk)):
            if words := read(typed).words:
                piece = Piece(opening + typed, words, position == 0)
                opening = ""
                if code == "en" and pieces and (together := _read_together(pieces[-1], piece)):
                    pieces[-1] = together
                else:
                    pieces.append(piece)
            elif pieces:
                gap = "" if typed[0] in ".,;:!?" else " "
                pieces[-1] = pieces[-1]._replace(typed=pieces[-1].typed + gap + typed)
            elif typed in "¿¡«“\"'(":
                opening = typed
    return _with_streets(pieces) if code == "en" else pieces


def _split_unspaced(chunk: str) -> list[str]:
    if chunk.isascii() or not _IS_UNSPACED.search(chunk):
        return [chunk]
    return list(_BEFORE_CHARACTER.split(chunk))


def _without_notes(text: str) -> str:
    if not text.isascii():
        text = _HALF_WIDTH_KANA.sub(_plain_form, text)
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return _NOT_SPEECH.sub(" ", text) if _MAY_HOLD_NOTES.search(text) else text


def _words_of_chunk(chunk: str, language: str) -> tuple[str, ...]:
    expansions = _ABBREVIATIONS.get(language, {"&": ""})
    bare = chunk.strip('.,;:!?"')
    if (
        bare.isascii()
        and bare.isalpha()
        and (word := _lower_case(bare, language)) not in expansions
    ):
        return (word,)
    chunk = _COMPATIBILITY_FORM.sub(_plain_form, chunk).translate(_APOSTROPHES)
    chunk = _lower_case(chunk, language)
    if any(map(str.isdecimal, chunk)):
        chunk = spell_numbers(chunk, language).lower()
    words = _WORD.findall(unicodedata.normalize("NFC", chunk))
    return tuple(" ".join(expansions.get(word, word) for word in words).split())


def _plain_form(match: regex.Match[str]) -> str:
    plain = unicodedata.normalize("NFKC", match[0])
    if "⁄" not in plain:
        return plain
    after_whole = match.string[: match.start()][-1:].isdigit()
    return " & " * after_whole + plain.replace("⁄", "/")


def _lower_case(text: str, language: str) -> str:
    # Python lowers "İ" to two code points, and knows nothing of Turkish "I".
    if language in ("tr", "az"):
        text = text.replace("I", "ı")
    return text.replace("İ", "i").lower()


def _read_together(first: Piece, second: Piece) -> Piece | None:
    """One piece for "$5 million" and "4:00 pm", which are not said as their parts are."""
    if second.words[0] in _SCALES and first.typed[0] in "$£€" and first.typed[-1].isdigit():
        *amount, unit = first.words
        if len(second.words) == 1 and unit.rstrip("s") in ("dollar", "pound", "euro"):
            words = (*amount, *second.words, unit.rstrip("s") + "s")
            return Piece(f"{first.typed} {second.typed}", words, first.spaced)
    on_the_hour = first.words[-1] == "o'clock" and first.typed.endswith(":00")
    if on_the_hour and "".join(second.words) in ("am", "pm", "o'clock"):
        return Piece(f"{first.typed} {second.typed}", first.words[:-1] + second.words, first.spaced)
    return None


def _with_streets(pieces: list[Piece]) -> list[Piece]:
    """After a name and before none, "St." is a street and "Dr." a drive."""
    for position, piece in enumerate(pieces):
        if position and piece.words in (("saint",), ("doctor",)):
            before = pieces[position - 1].typed
            after = pieces[position + 1].typed if position + 1 < len(pieces) else ""
            named = before[-1].isalpha() and not before[0].islower() and position > 1
            road = {"St": "street", "Dr": "drive"}.get(piece.typed.rstrip(".,;!?"))
            if road and named and not after[:1].isupper():
                pieces[position] = piece._replace(words=(road,))
    return pieces
