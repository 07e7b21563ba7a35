"""Digits as they are said: amounts, ranges, years, ordinals, times of day, money and fractions."""

import unicodedata
from functools import lru_cache

import regex
from babel.numbers import get_decimal_symbol, get_group_symbol

from crowdscribe.text.languages import locale_of
from crowdscribe.text.reading.number_words import (
    has_speller,
    one_by_one,
    point_word,
    range_word,
    sign_words,
    spell_integer,
)

Match = regex.Match[str]

_SCALE = r"(?:thousand|million|billion|trillion|mil|millón|millones)\b"
_SHORT_SCALES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}
_HALF_DAY = r" ?(?:[ap]\.? ?m|uhr)\b"
_AMOUNT = r"\.?\d+(?:[.,\s]\d+)*"
_TIME = r"\d\d?:\d\d"
_NOT_RANGES = {"9-11", "9/11", "24/7", "24-7"}  # said with no word between

# The spaces inside one quantity, which is not said as its parts are.
_INNER_SPACES = (
    rf"(?<=\p{{Sc}} ?[\d.,–-]{{1,24}}) (?={_SCALE})",
    rf"(?<=\d)(?={_HALF_DAY}|\so['’]clock)\s|(?<=\d ?[ap]\.) (?=m\.)",
    r"(?<=\d)\s(?=[%‰°]|\p{Sc}(?! ?\d))|(?<=(?<!\d\s?)\p{Sc})\s(?=\d)",
    r"(?<=\d) (?=[-–] \d)|(?<=\d [-–]) (?=\d)",
    r"(?<=(?<![\d/.,])\d{1,3}) (?=[1-9]/[2-9](?![\d/]))",
)
_BEFORE_GROUP = r"(?<=(?<![\d.,/:-])[1-9]\d{0,2}(?:\s\d{3}){0,4})"

_SIGN_FIRST = regex.compile(
    rf"(?<!\d\s?)(?P<sign>\p{{Sc}})\s?(?P<amount>[-−]?{_AMOUNT}(?: ?[-–] ?{_AMOUNT})?)"
    rf"(?: ?(?P<scale>{_SCALE})|(?P<short>k|m|bn?)\b)?",
    regex.IGNORECASE,
)
_TELEPHONE = regex.compile(r"(?<![\d-])(?:\d{1,3}[-.]){0,2}\d{3}-(?!\d000|\d\d00)\d{4}(?![\d-])")
_RANGE = regex.compile(
    rf"(?<![\d.,:/-])(?P<low>{_TIME}|{_AMOUNT})(?P<unit>\s?[%°\p{{Sc}}]|{_HALF_DAY}\.?)?"
    rf" ?[-‐‑–~〜] ?(?=(?P<high>{_TIME}|{_AMOUNT})(?![\d.,]*[-/]\d))",
    regex.IGNORECASE,
)
_MINUS = regex.compile(r"(?<![[\w.,%°)\p{Sc}-]--[\p{Han}\p{Hiragana}]])[-‐‑–](?=[.,]?\d)", regex.V1)
_NUMBER = regex.compile(
    rf"(?P<hour>[01]?\d|2[0-4])(?::|\.(?=\d\d{_HALF_DAY}))(?P<minute>[0-5]\d)(?![\d:])"
    rf"(?P<named>(?={_HALF_DAY}|\so'clock))?"
    r"|(?P<stopwatch>\d\d?(?::\d\d){2})(?![\d:])"
    r"|(?<![\d/])(?:(?P<units>\d{1,3}) )?(?P<over>\d{1,4})/(?P<under>\d{1,4})(?![\d/]|[.,]\d)"
    r"|(?P<feet>\d)['′](?P<inches>\d\d?)(?!\d)(?:\"|''|″|”)?"
    r"|(?P<digits>(?:(?<![[\w.,)]--[\p{Han}\p{Hiragana}]])[.,])?\d+(?:[.,]\d+|['\s]\d{3}(?!\d))*)"
    r"(?P<suffix>\s?[%°\p{Sc}]|\.?[ºª](?![cf]\b)|(?:st|nd|rd|th|'?s|er|ème|e)\b)?(?P<ratio>:(?=\d))?",
    regex.IGNORECASE | regex.V1,
)


@lru_cache(maxsize=64)
def chunk_pattern(language: str) -> regex.Pattern[str]:
    """Finds the typing between spaces, but keeps "$3 billion" and "10:30 a.m." together."""
    # Where thousands are not spaced, "20 100" is likelier two numbers.
    spaced = get_group_symbol(locale_of(language)).isspace()
    groups = r"\s(?=\d{3}(?!\d))" if spaced else r"(?:[\xa0\u202f\u2009]| (?=0))(?=\d{3}(?!\d))"
    spaces = "|".join([*_INNER_SPACES, _BEFORE_GROUP + groups])
    return regex.compile(rf"\S+(?:(?:{spaces})\S+)*", regex.IGNORECASE)


def spell_numbers(text: str, language: str) -> str:
    """`text` with its numbers in words. Digits stay in a language with no speller."""
    if not text.isascii():
        text = regex.sub(r"\d", lambda digit: str(unicodedata.decimal(digit[0], 0)), text)
        text = text.replace("٫", get_decimal_symbol(locale_of(language))).replace("٬", "")
    text = _SIGN_FIRST.sub(_sign_last, text)
    text = _TELEPHONE.sub(lambda number: "_".join(filter(str.isdigit, number[0])), text)
    text = _RANGE.sub(lambda low: _from(low, language), text)
    text = _MINUS.sub(" − ", text)
    text = _NUMBER.sub(lambda number: f" {_spell(number, language)} ", text)
    text = regex.sub(r"(?i)(?<= )([ap])\. ?m\b", r"\1m", text)
    return regex.sub(r"(?i)(?<= )º(?=[cf]\b)", "°", text)


def _sign_last(money: Match) -> str:
    scale = money["scale"] or _SHORT_SCALES.get((money["short"] or "").lower())
    return f"{money['amount']}{f'_{scale} ' if scale else ''}{money['sign']}"


def _from(low: Match, language: str) -> str:
    unsaid = low["low"] == low["high"] or f"{low['low']}-{low['high']}" in _NOT_RANGES
    is_code = regex.fullmatch(r"0\d+", low["high"])
    return f"{low['low']}{low['unit'] or ''}_ {'' if unsaid or is_code else range_word(language)} "


def _spell(number: Match, language: str) -> str:
    if number["hour"]:
        return _time_of_day(number, language)
    if number["stopwatch"]:
        return " ".join(spell_integer(part, language) for part in number[0].split(":"))
    if number["over"]:
        return _fraction(number, language)
    if number["feet"]:
        feet, inches = (spell_integer(number[part], language) for part in ("feet", "inches"))
        return f"{feet} {'foot' if language == 'en' else '⁄'} {inches}"
    words = _amount(number["digits"], (number["suffix"] or "").strip().lower(), language)
    return f"{words} {range_word(language)}" if number["ratio"] else words


def _amount(digits: str, suffix: str, language: str) -> str:
    if digits.isdigit():
        if language == "en" and suffix in ("st", "nd", "rd", "th"):
            return spell_integer(digits, language, "ordinal")
        if language == "fr" and suffix in ("er", "ème", "e"):
            return spell_integer(digits, language, "ordinal")
        if language != "en" and suffix.endswith(("º", "ª")):
            ordinal = spell_integer(digits, language, "ordinal")
            return regex.sub(r"o\b", "a", ordinal) if suffix.endswith("ª") else ordinal
    if not (parts := _whole_and_decimals(digits, language)):
        listed = (spell_integer(part, language) for part in regex.findall(r"\d+", digits))
        return f"{' '.join(listed)} {suffix}"
    whole, decimals = parts
    if suffix in tuple("$£€") and language == "en" and len(decimals) <= 2:
        return _english_money(whole, decimals.ljust(2, "0"), sign_words(language)[suffix])
    if language == "zh" and suffix == "%":
        return f"百分之 {_amount(digits, '', language)}"
    if decimals:
        return f"{_decimal(whole, decimals, language)} {suffix}"
    if language != "en":
        return f"{spell_integer(whole, language)} {suffix}"
    plural = suffix in ("s", "'s") and (suffix == "'s" or whole.endswith("0"))
    is_year = (plural or not suffix) and regex.fullmatch(r"1[1-9]\d\d|20[1-9]\d", digits)
    words = spell_integer(whole, language, "year" if is_year else "cardinal").replace(" oh-", " o ")
    if plural:
        return regex.sub(r"ys$", "ies", words + ("es" if words.endswith("x") else "s"))
    return f"{words} {suffix.replace('º', '°')}"


def _whole_and_decimals(digits: str, language: str) -> tuple[str, str] | None:
    """None where the marks fit no convention, as in 1.2.3.

    Either mark makes decimals, unless it stands where the language's thousands would.
    """
    marks = r"[.,'\s]"
    # Spanish has both conventions, and thousands are far commoner than three decimals.
    if language != "es" and digits.count(mark := get_decimal_symbol(locale_of(language))) == 1:
        marks = marks.replace(mark if mark in ".," else ".", "")
    grouped = rf"[1-9]\d{{0,2}}(?:{marks}\d\d)*(?:{marks}\d{{3}})+"
    match = regex.fullmatch(rf"({grouped}|\d*)(?:[.,](\d+))?", digits)
    return (regex.sub(r"\D", "", match[1]), match[2] or "") if match else None


def _decimal(whole: str, decimals: str, language: str) -> str:
    if not (has_speller(language) and point_word(language)):
        comma = get_decimal_symbol(locale_of(language)) == ","
        return f"{whole or 0}{',' if comma else '.'}{decimals}"
    singly = language in ("en", "zh", "ja", "ko", "th")
    said = one_by_one(decimals, language) if singly else spell_integer(decimals, language)
    whole = whole or ("" if language == "en" else "0")
    return f"{spell_integer(whole, language)} {point_word(language)} {said}"


def _english_money(whole: str, cents: str, units: str) -> str:
    change = spell_integer(cents.lstrip("0"), "en")
    if change and not whole.strip("0"):
        return f"{change} {'pence' if units == 'pounds' else 'cents'}"
    return f"{spell_integer(whole, 'en')} {units[:-1] if whole == '1' else units} {change}"


def _time_of_day(time: Match, language: str) -> str:
    hour, minute = spell_integer(str(int(time["hour"])), language), time["minute"]
    if language != "en":
        hour += "点" * (language == "zh")
        return hour if minute == "00" else f"{hour} {spell_integer(minute, language)}"
    if minute == "00":
        return hour if time["named"] is not None else f"{hour} o'clock"
    return f"{hour} {spell_integer(minute, language).replace('zero', 'o')}"


def _fraction(fraction: Match, language: str) -> str:
    over, under = (spell_integer(fraction[part], language) for part in ("over", "under"))
    units = f"{spell_integer(fraction['units'], language)} &" if fraction["units"] else ""
    if fraction["over"] == fraction["under"] or fraction[0] in _NOT_RANGES:
        return f"{units} {over} {under}"
    if language != "en" or not 0 < int(fraction["over"]) < int(fraction["under"]) <= 10:
        return f"{units} {over} ⁄ {under}"
    part = {"2": "half", "4": "quarter"}.get(fraction["under"])
    part = part or spell_integer(fraction["under"], language, "ordinal")
    over = "a" if units and over == "one" else over
    return f"{units} {over} {part}{'s' * (fraction['over'] != '1')}"
