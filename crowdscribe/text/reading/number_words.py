"""A language's words for whole numbers and for the signs around them, from num2words and CLDR."""

from functools import lru_cache
from typing import Any

import regex
from babel.numbers import get_currency_name
from babel.units import format_unit

from crowdscribe.text.languages import locale_of
from crowdscribe.text.words import find_words, lower_case

_MOST_DIGITS = 15  # past this, and with a leading zero, digits are read one by one
_SPELLER_CODES = {"kk": "kz", "nb": "no", "am": ""}  # Its Amharic never returns from millions.
_CHINESE_DIGITS = "零一二三四五六七八九"
_CHINESE_POWERS = {10**8: "亿", 10**4: "万", 1000: "千", 100: "百", 10: "十"}
_RANGE_WORDS = {"en": "to", "es": "a", "fr": "à", "de": "bis", "it": "a", "pt": "a", "zh": "到"}
_SIGNS = {
    "en": {
        "&": "and",
        "+": "plus",
        "±": "plus or minus",
        "×": "times",
        "÷": "divided by",
        "⁄": "over",
        "=": "equals",
        "≠": "not equal to",
        "<": "less than",
        ">": "greater than",
        "≤": "less than or equal to",
        "≥": "greater than or equal to",
        "~": "about",
        "≈": "about",
        "^": "to the power of",
        "mM": "millimolar",
        "mV": "millivolts",
        "²": "squared",
        "³": "cubed",
        "$": "dollars",
        "£": "pounds",
        "¢": "cents",
        "¥": "yen",
        "₹": "rupees",
    },
    # "$" is left out: it is read as pesos or as dollars, and only the audio can tell.
    "es": {"&": "y", "+": "más", "<": "menos de", ">": "más de", "=": "igual a", "⁄": "sobre"},
    "zh": {"−": "负"},
}
# Each would be another unit in lower case.
_UNITS = {"mW": "power-milliwatt", "Mb": "digital-megabit", "Gb": "digital-gigabit"}


@lru_cache(maxsize=4096)
def spell_integer(digits: str, language: str, form: str = "cardinal") -> str:
    """The digits stay in a language with no speller."""
    if not has_speller(language):
        return digits
    if not digits or len(digits) > _MOST_DIGITS or (digits[0] == "0" and len(digits) > 1):
        return one_by_one(digits, language)
    if language == "zh":
        return regex.sub("^一十", "十", _chinese(int(digits)))
    try:
        words: str = getattr(_speller(language), f"to_{form}")(int(digits))
    except (ArithmeticError, LookupError, NotImplementedError, TypeError, ValueError):
        # Some of its languages lack ordinals or large numbers.
        return digits if form == "cardinal" else spell_integer(digits, language)
    return words


def one_by_one(digits: str, language: str) -> str:
    return " ".join(spell_integer(digit, language) for digit in digits)


def has_speller(language: str) -> bool:
    return language == "zh" or _speller(language) is not None


def point_word(language: str) -> str:
    """Empty where none is known."""
    return "点" if language == "zh" else _spellers_word(language, "pointword")


def range_word(language: str) -> str:
    return _RANGE_WORDS.get(language, "~")


@lru_cache(maxsize=64)
def sign_words(language: str) -> dict[str, str]:
    """How signs are said. One that is not here stays in the spoken form, as a word of its own."""
    units = {"%": "concentr-percent", "°": "angle-degree", **_UNITS}
    words = {sign: " ".join(unit_words(unit, language)) for sign, unit in units.items()}
    for sign, unit in _UNITS.items():
        if words[sign] in ("", sign.lower()):  # CLDR has no name for it in this language.
            words[sign] = " ".join(unit_words(unit, "en"))
    words["€"] = get_currency_name("EUR", 5, locale_of(language)).lower().replace("€", "")
    words["−"] = _spellers_word(language, "negword")
    known = {sign: said for sign, said in words.items() if regex.fullmatch(r"[\w ]+", said)}
    return known | _SIGNS.get(language, {})


def unit_words(unit: str, language: str, count: int = 5, length: Any = "long") -> tuple[str, ...]:
    """CLDR's name for so many of a unit, without the number."""
    name = regex.sub(r"\d", " ", format_unit(count, unit, length, locale=locale_of(language)))
    return () if unit in name else tuple(lower_case(word, language) for word in find_words(name))


def _speller(language: str) -> Any:
    # Imported here because it loads fifty languages, and most texts have no digit.
    from num2words import CONVERTER_CLASSES

    return CONVERTER_CLASSES.get(_SPELLER_CODES.get(language, language))


def _spellers_word(language: str, name: str) -> str:
    word = getattr(_speller(language), name, "")
    word = word if isinstance(word, str) else word[-1]  # Some have one for each plural form.
    return " ".join(find_words(word.lower()))


def _chinese(number: int) -> str:
    for power, name in _CHINESE_POWERS.items():
        if number >= power:
            many, rest = divmod(number, power)
            return (
                _chinese(many) + name + ("零" * (rest < power // 10) + _chinese(rest)) * (rest > 0)
            )
    return _CHINESE_DIGITS[number]
