"""From text as people type it to the words that were spoken.

>>> spoken_form("Speaker 1: Mr. O’Neil’s 2nd [inaudible] well-known book")
"mister o'neil's second well known book"
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from typing import NamedTuple, TypeVar

import regex

from crowdscribe.text.equivalence.english_numbers import CARDINALS
from crowdscribe.text.languages import MIXED, code_or_mixed
from crowdscribe.text.reading.abbreviations import (
    ABBREVIATIONS,
    AMBIGUOUS,
    INITIALS,
    read_abbreviation,
)
from crowdscribe.text.reading.code_switching import language_of
from crowdscribe.text.reading.digits import chunk_pattern, spell_numbers
from crowdscribe.text.reading.number_words import one_by_one, sign_words
from crowdscribe.text.reading.speaker_labels import without_labels
from crowdscribe.text.tags import TAG, is_tag, tag_word
from crowdscribe.text.words import (
    Attached,
    Shorthand,
    find_words,
    join_words,
    lower_case,
    split_unspaced,
)

Value = TypeVar("Value")

_MOST_REMEMBERED = 1 << 17
_WORDS = itemgetter(1)  # of a `Piece`
_TITLES = frozenset().union(*ABBREVIATIONS.values())
_LOOK_AROUND = "?"  # in place of the words of a chunk that cannot be read alone
_NEEDS_CONTEXT = regex.compile(r"[\d\[<{【(*（_:：]")
_DIGIT = re.compile(r"\d")
_APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼ`´′", "'"))
_INVISIBLE = regex.compile(r"[[\p{Cf}\p{Variation_Selector}]--[\u200b-\u200d]]", regex.V1)
# Full-width letters, ligatures, "℃" and "½". Other compatibility forms are real spelling.
_COMPATIBILITY_FORM = regex.compile(r"[\ufb00-\ufdff\ufe70-\uffef₀-₉℃℉µ]+|[¼-¾⅓-⅞]")
_HALF_WIDTH_KANA = regex.compile(r"[\uff61-\uff9f]+")
_FEET_OR_INCHES = regex.compile(r"[\d.]*\d(?:(?P<feet>['′])|[\"″])[.,;:!?]?")
_FORMULA_MARK = regex.compile(r"^[=+](?=\p{L})")
_NEGATIVE = regex.compile(r"(?<=\b(?:[BO]|AB|Rh|HIV|[A-Z]{2,5}\d))-(?=[.,;:!?)]*$)")  # as in "O-"
_PER = regex.compile(r"(?i)(?<=(?<!\p{L})(?:[mk]?[gm]|mcg|[md]l|mmol|beats|miles))/(?=\p{L})")
_ENDS_A_SENTENCE = regex.compile(r"[.!?…。！？]\W*$")
_WORDS_AROUND = 3  # on either side of a number, by which its language is told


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


def spoken_form(text: str, language: str = "en") -> str:
    return join_words(spoken_words(text, language))


def spoken_words(text: str, language: str = "en", *, tags: bool = False) -> list[str]:
    """Lower-case words, numbers and titles spelled out; characters, in scripts without spaces."""
    code, text = code_or_mixed(language) or "", _composed(text)
    words = _words_of(map(_chunk_reader(code), text.split()))
    return _words_of(_pieces(text, code, tags)) if _LOOK_AROUND in words else words


def typed_pieces(text: str, language: str = "en", *, tags: bool = False) -> list[Piece]:
    """The typing behind `spoken_words`, without its labels."""
    code, text = code_or_mixed(language) or "", _composed(text)
    plain = list(map(_chunk_reader(code), text.split()))
    if all(map(_WORDS, plain)) and _LOOK_AROUND not in _words_of(plain):
        return plain
    return _pieces(text, code, tags)


def _composed(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", _HALF_WIDTH_KANA.sub(_plain_form, text)))


def _words_of(pieces: Iterable[Piece]) -> list[str]:
    return list(chain.from_iterable(map(_WORDS, pieces)))


@lru_cache(maxsize=16)
def _chunk_reader(language: str) -> Callable[[str], Piece]:
    """The quick way, which serves most texts: each run of typing between spaces is read alone."""

    def read(chunk: str) -> Piece:
        bare = chunk.strip('.,;!?"')
        if bare.isascii() and bare.isalpha() and len(bare) > 2 and bare.lower() not in _TITLES:
            return Piece(chunk, (lower_case(bare, language),), True)
        alone = not _NEEDS_CONTEXT.search(chunk) and len(split_unspaced(chunk)) == 1
        words = _read(chunk, language) if alone else ()
        if not alone or _is_ambiguous(chunk, language) or _depends_on_language(chunk, language):
            words = (_LOOK_AROUND,)
        return Piece(chunk, words, True)

    return _Remembered(read).__getitem__


def _pieces(text: str, language: str, tags: bool) -> list[Piece]:
    if ":" in text or "：" in text or "[" in text:
        text = without_labels(text)
    chunks = list(_chunks(text, language))
    pieces: list[Piece] = []
    opening, shouted = "", text.isupper()
    for place, (typed, words, spaced) in enumerate(chunks):
        if not words:
            words = _read_in_context(chunks, place, pieces, shouted, language)
        if words:
            pieces.append(Piece(opening + typed, words, spaced))
            opening = ""
        elif pieces and typed not in "¿¡«“(":
            pieces[-1] = pieces[-1]._replace(typed=pieces[-1].typed + " " * spaced + typed)
        else:
            following = chunks[place + 1 : place + 2]
            opening += typed + " " * any(chunk.spaced for chunk in following)
    return pieces if tags else [piece for piece in pieces if not is_tag(piece.words[0])]


def _chunks(text: str, language: str) -> Iterator[Piece]:
    """The text in its smallest parts, of which only the tags have their words yet."""
    find = chunk_pattern(language).finditer if _DIGIT.search(text) else re.compile(r"\S+").finditer
    start = 0
    for tag in [*TAG.finditer(text), None]:
        for chunk in find(text, start, tag.start() if tag else len(text)):
            spaced = not chunk.start() or text[chunk.start() - 1].isspace()
            for place, typed in enumerate(split_unspaced(chunk[0])):
                yield Piece(typed, (), spaced and not place)
        if tag:
            spaced = not tag.start() or text[tag.start() - 1].isspace()
            yield Piece(" ".join(tag[0].split()), (tag_word(tag[0]),), spaced)
            start = tag.end()


def _read_in_context(
    chunks: list[Piece], place: int, read: list[Piece], shouted: bool, language: str
) -> tuple[str, ...]:
    typed = chunks[place].typed
    if _depends_on_language(typed, language):
        language = _language_around(chunks, place)
    elif typed.isalpha() and typed.islower() and typed not in _TITLES:
        return _read(typed, language)
    after = chunks[place + 1].typed if place + 1 < len(chunks) else ""
    if _is_ambiguous(typed, language):
        before, said = read[-1].typed if read else "", _words_of(read[-2:])
        return tuple(read_abbreviation(typed, before, after, said, shouted, language).split())
    if language == "en" and typed == "No." and after[:1].isdigit() and read:
        return ("no" if _is_sentence_end(read[-1].typed) else "number",)
    if language == "zh" and after[:1] == "年" and len(typed) == 4 and typed.isascii():
        return _read(one_by_one(typed, language) if typed.isdigit() else typed, language)
    if language == "en" and typed[0].isdigit() and (length := _FEET_OR_INCHES.fullmatch(typed)):
        quotes = "'‘" if length["feet"] else '"“'
        if not any(piece.typed[0] in quotes for piece in read[-40:]):
            return (*_read(typed, language), "feet" if length["feet"] else "inches")
    return _read(typed, language)


@lru_cache(maxsize=4096)
def _is_ambiguous(chunk: str, language: str) -> bool:
    if language not in ABBREVIATIONS or len(chunk) > 8 or len(words := find_words(chunk)) != 1:
        return False
    if words[0] in INITIALS:
        return words[0].lower() in ABBREVIATIONS[language]
    return language == "en" and words[0].lower() in AMBIGUOUS


def _depends_on_language(chunk: str, language: str) -> bool:
    if language != MIXED:
        return False
    return any(not word[0].isalpha() or word.lower() in _TITLES for word in find_words(chunk)) or (
        _DIGIT.search(chunk) is not None
    )


def _language_around(chunks: list[Piece], place: int) -> str:
    """By the nearest words of its sentence, or of the text where that has no others."""

    def words_in(places: range) -> list[str]:
        words = (chunks[at].typed for at in places if not chunks[at].words)
        return [word for word in words if any(map(str.isalpha, word))]

    near = range(max(place - _WORDS_AROUND, 0), min(place + _WORDS_AROUND + 1, len(chunks)))
    ends = [at for at in near if _is_sentence_end(chunks[at].typed)]
    first = max((at + 1 for at in ends if at < place), default=near.start)
    last = min((at for at in ends if at >= place), default=near.stop - 1)
    words = words_in(range(first, last + 1)) or words_in(near)
    return language_of(" ".join(words)) if words else ""


def _is_sentence_end(chunk: str) -> bool:
    return chunk[:-1].lower() not in _TITLES and _ENDS_A_SENTENCE.search(chunk) is not None


@lru_cache(maxsize=1 << 15)
def _read(chunk: str, language: str) -> tuple[str, ...]:
    titles = ABBREVIATIONS.get(language, {})
    bare = chunk.strip('.,;:!?"')
    if bare.isascii() and bare.isalpha() and (len(bare) > 2 or bare.islower()):
        word = lower_case(bare, language)
        return tuple(titles.get(word, word).split())
    chunk = _COMPATIBILITY_FORM.sub(_plain_form, chunk).translate(_APOSTROPHES)
    chunk = _FORMULA_MARK.sub("", chunk).replace("<=", "≤").replace(">=", "≥").replace("+/-", "±")
    chunk = _NEGATIVE.sub("−", _PER.sub(" per ", chunk) if language == "en" else chunk)
    if has_digits := _DIGIT.search(chunk) is not None:
        chunk = spell_numbers(chunk, language)
    elif chunk.lower().rstrip('.,;:!?"”)') in ("a.m", "p.m"):
        chunk = chunk.replace(".", "")
    words: list[str] = []
    for typed in find_words(chunk):
        word = lower_case(typed, language)
        if word in AMBIGUOUS and words and words[-1] in CARDINALS:
            words.append(word)
        elif typed in INITIALS and word in titles:
            words += word
        elif typed.isalpha() and (len(typed) != 2 or typed.islower() or typed.isupper()):
            words += titles.get(word, word).split()
        else:
            words += sign_words(language).get(typed, titles.get(word, word)).split()
    if has_digits:
        return tuple(map(Shorthand, words))
    return (*words[:1], *map(Attached, words[1:]))


def _plain_form(match: regex.Match[str]) -> str:
    plain = unicodedata.normalize("NFKC", match[0])
    if "⁄" not in plain:
        return plain
    after_whole = match.string[: match.start()][-1:].isdigit()
    return " " * after_whole + plain.replace("⁄", "/")
