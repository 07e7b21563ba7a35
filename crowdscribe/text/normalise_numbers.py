"""Numbers as they are said: amounts, years, ordinals, times of day, money and fractions."""

import re
import unicodedata
from typing import NamedTuple

_MOST_DIGITS = 15  # past this, and with a leading zero, digits are read one by one
_WRITE_DECIMAL_POINTS = {"en", "he", "ja", "ko", "th"}


class _Phrases(NamedTuple):
    point: str
    percent: str
    minus: str
    money: dict[str, tuple[str, str]]  # a sign's singular and plural


_PHRASES = {
    "en": _Phrases(
        "point",
        "percent",
        "minus",
        {"$": ("dollar", "dollars"), "£": ("pound", "pounds"), "€": ("euro", "euros")},
    ),
    # "$" is left out: it is read as pesos or as dollars, and only the audio can tell.
    "es": _Phrases("punto", "por ciento", "menos", {"€": ("euro", "euros")}),
}

_NUMBER = re.compile(
    r"(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?![\d:])"
    r"|(?<![\d/])(?P<over>[1-9])/(?P<under>[2-9])(?![\d/])"
    r"|(?P<minus>^[-−])?(?P<sign>[$£€])?(?P<digits>\d+(?:[.,]\d+)*)"
    r"(?P<suffix>[%$£€]|\.?[ºª]|(?:st|nd|rd|th|'?s)\b)?"
)


def spell_numbers(text: str, language: str) -> str:
    """Lower-case `text` with its numbers in words. Digits stay in a language with no speller."""
    # Imported here because it loads fifty languages, and most texts have no digit.
    from num2words import CONVERTER_CLASSES

    if language not in CONVERTER_CLASSES:
        return text
    return _NUMBER.sub(lambda number: f" {_spell(number, language)} ", text)


def _spell(number: re.Match[str], language: str) -> str:
    if number["hour"]:
        return _time_of_day(int(number["hour"]), int(number["minute"]), language)
    if number["over"]:
        return _fraction(int(number["over"]), int(number["under"]), language)
    digits = "".join(str(unicodedata.digit(character, character)) for character in number["digits"])
    whole, decimals = _whole_and_decimals(digits, language)
    suffix = number["suffix"] or ""
    if language == "en" and suffix in ("st", "nd", "rd", "th") and whole.isdigit():
        return _integer(whole, language, "ordinal")
    if suffix.endswith(("º", "ª")) and language != "en" and whole.isdigit():
        ordinal = _integer(whole, language, "ordinal")
        return re.sub(r"o\b", "a", ordinal) if suffix.endswith("ª") else ordinal

    phrases = _PHRASES.get(language)
    unit = phrases and phrases.money.get(number["sign"] or suffix)
    is_year = language == "en" and not unit and re.fullmatch(r"1[1-9]\d\d|20[1-9]\d", digits)
    words = " ".join(
        _integer(part, language, "year" if is_year else "cardinal") for part in whole.split()
    )
    if is_year:
        words = words.replace(" oh-", " o ")
    if unit:
        words += f" {unit[whole != '1']}" if len(decimals) in (0, 2) else ""
        if len(decimals) == 2:
            words += f" {_integer(decimals.lstrip('0'), language)}"
    if decimals and not (unit and len(decimals) == 2):
        point = phrases.point if phrases else ""
        said = _one_by_one(decimals, language) if language == "en" else _integer(decimals, language)
        words += f" {point} {said} {unit[1] if unit else ''}"
    if phrases and number["minus"]:
        words = f"{phrases.minus} {words}"
    if phrases and suffix == "%":
        return f"{words} {phrases.percent}"
    if language == "en" and suffix in ("s", "'s"):
        return re.sub(r"ys$", "ies", words + ("es" if words.endswith("x") else "s"))
    return f"{words} {suffix}"


def _whole_and_decimals(digits: str, language: str) -> tuple[str, str]:
    """The whole part is several numbers, spaced, where the marks fit no convention (1.2.3)."""
    groups = "," if language in _WRITE_DECIMAL_POINTS else ".,"
    if match := re.fullmatch(
        rf"([1-9]\d{{0,2}}(?:[{groups}]\d{{3}})+|\d+)(?:([.,])(\d+))?", digits
    ):
        whole, mark, decimals = match.groups("")
        if mark != "," or language not in _WRITE_DECIMAL_POINTS:
            return re.sub(r"[.,]", "", whole), decimals
    return re.sub(r"[.,]", " ", digits), ""


def _integer(digits: str, language: str, form: str = "cardinal") -> str:
    from num2words import num2words

    if not digits or len(digits) > _MOST_DIGITS or (digits[0] == "0" and len(digits) > 1):
        return _one_by_one(digits, language)
    try:
        words: str = num2words(int(digits), lang=language, to=form)
    except (ArithmeticError, LookupError, NotImplementedError, TypeError, ValueError):
        # Some of its languages lack ordinals or large numbers.
        return digits
    return words


def _one_by_one(digits: str, language: str) -> str:
    return " ".join(_integer(digit, language) for digit in digits)


def _time_of_day(hour: int, minute: int, language: str) -> str:
    said = _integer(str(hour), language)
    if minute == 0:
        return f"{said} o'clock" if language == "en" else said
    zero = "o " if language == "en" and minute < 10 else ""
    return f"{said} {zero}{_integer(str(minute), language)}"


def _fraction(over: int, under: int, language: str) -> str:
    if language != "en" or over >= under:
        return f"{_integer(str(over), language)} {_integer(str(under), language)}"
    part = {2: "half", 4: "quarter"}.get(under) or _integer(str(under), language, "ordinal")
    return f"{_integer(str(over), language)} {part}{'s' * (over > 1)}"
