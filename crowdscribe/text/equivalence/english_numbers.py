"""From English number words back to their value, so that two wordings can be found equal.

>>> value_of("eighteen hundred".split()), value_of("a thousand eight hundred".split())
('1800', '1800')
"""

from collections.abc import Sequence
from decimal import Decimal
from itertools import takewhile
from math import prod

_SMALL = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
]  # fmt: skip
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_BELOW_100 = {word: value for value, word in enumerate(_SMALL)}
_BELOW_100 |= {word: 10 * tens for tens, word in enumerate(_TENS, 2)}
SCALES = {"trillion": 10**12, "billion": 10**9, "million": 10**6, "thousand": 1000, "hundred": 100}
NOUGHTS = ("o", "oh")
_DIGITS = {word: str(value) for value, word in enumerate(_SMALL[:10])} | dict.fromkeys(NOUGHTS, "0")

CARDINALS = frozenset([*_BELOW_100, *SCALES])
ORDINALS = frozenset(
    ["first", "second", "third", "fifth", "eighth", "ninth", "twelfth"]
    + [f"{word}th".replace("yth", "ieth") for word in CARDINALS - {"one", "two", "three"}]
)
FRACTIONS = frozenset(["half", "quarter", "quarters", "thirds"])
_MOST_WORDS = 40  # in one number


def value_of(words: Sequence[str]) -> str:
    """Digits where the words make one number, and else the words, spelled in one way."""
    plain = [{"a": "one", "oh": "o"}.get(word, word) for word in words if word != "and"]
    if len(plain) > _MOST_WORDS:
        return " ".join(plain)
    if len(plain) > 2 and plain[-2:] == ["one", "half"] and "and" in words:
        plain[-2:] = ["point", "five"]
    point = plain.index("point") if "point" in plain else len(plain)
    whole = _cardinal(plain[:point]) if point else 0
    if whole is None:
        whole = _year(plain)
    if whole is None:
        return " ".join(plain)
    decimals = "".join(
        map(_DIGITS.__getitem__, takewhile(_DIGITS.__contains__, plain[point + 1 :]))
    )
    scales = plain[point + 1 + len(decimals) :]
    if not SCALES.keys() >= set(scales):
        return " ".join(plain)
    value = Decimal(f"{whole}.{decimals}0") * prod(map(SCALES.__getitem__, scales))
    return f"{value.normalize():f}"


def digits_of(words: Sequence[str]) -> str | None:
    """What someone who heard them might type: 101 for "one oh one", and 100 for "hundred"."""
    if words[0] in SCALES:
        return value_of(["one", *words])
    if len(words) > 1 and all(word in _DIGITS for word in words):
        return "".join(_DIGITS[word] for word in words)
    return None


def _cardinal(words: Sequence[str]) -> int | None:
    for name, scale in SCALES.items():
        if name in words:
            at = words.index(name)
            many, rest = _cardinal(words[:at]), _cardinal(words[at + 1 :]) if words[at + 1 :] else 0
            return many * scale + rest if many and rest is not None and rest < scale else None
    match [_BELOW_100.get(word) for word in words]:
        case [int(value)]:
            return value
        case [int(tens), int(units)] if tens >= 20 and 0 < units < 10:
            return tens + units
    return None


def _year(words: Sequence[str]) -> int | None:
    century, nought = _BELOW_100.get(words[0], 0), words[1:2] == ["o"]
    rest = _cardinal(words[1 + nought :])
    if 11 <= century <= 20 and rest and rest < 100 and (rest < 10) == nought:
        return 100 * century + rest
    return None
