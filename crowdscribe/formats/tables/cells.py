"""Numbers, rates and yes-or-no answers, as people and spreadsheets write them.

Each parser gives None for a mark such as "n/a", and raises ValueError with the end of a sentence
that begins with the cell.
"""

import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime
from decimal import Decimal

_NOT_KNOWN = {"na", "n/a", "#n/a", "nan", "null", "none", "unknown", "-", "–", "—", "?"}
_YES = {"yes", "on", "y", "true", "t", "1", "1.0", "1,0", "sí", "si", "verdadero"}
_NO = {"no", "off", "n", "false", "f", "0", "0.0", "0,0", "falso"}


def composed(cell: str) -> str:
    return unicodedata.normalize("NFC", cell)


def says_nothing(cell: str) -> bool:
    return cell.casefold() in _NOT_KNOWN | _NO


def yes_or_no(cell: str) -> bool | None:
    word = composed(cell).casefold()
    if word in _NOT_KNOWN:
        return None
    if word not in _YES | _NO:
        raise ValueError("is not yes or no")
    return word in _YES


def one_to_three(cell: str, words: Sequence[str] = ()) -> int | None:
    """`words` has a pattern for each step of the scale, for forms that save its labels."""
    if cell.casefold() in _NOT_KNOWN:
        return None
    for step, pattern in enumerate(words, 1):
        if re.fullmatch(pattern, re.sub(r"[\s_-]", "", cell.casefold())):
            return step
    if not re.fullmatch(r"\+?0*[123]([.,]0*)?", cell):
        raise ValueError("is not 1, 2 or 3")
    return int(_number(cell, decimal_comma=True))


def seconds(cell: str, *, decimal_comma: bool) -> float | None:
    """`decimal_comma` says that the file's numbers are known to be written so."""
    if cell.casefold() in _NOT_KNOWN:
        return None
    if clock := re.fullmatch(r"(\d{1,3}):([0-5]\d):([0-5]\d)", cell):
        return 3600.0 * int(clock[1]) + 60 * int(clock[2]) + int(clock[3])
    return float(_number(re.sub(r"(?i)s(ec(ond)?s?)?$", "", cell), decimal_comma=decimal_comma))


def rate(cell: str, *, bare_percentages: bool) -> float | None:
    """A rate from 0 to 1. `bare_percentages` says that 95 means 95%, and so 1 means 1%."""
    if cell.casefold() in _NOT_KNOWN:
        return None
    if history := re.fullmatch(r"(.*%)\s*\(\d+/(\d+)\)", cell):  # Mechanical Turk's 98% (49/50)
        return rate(history[1], bare_percentages=False) if history[2].strip("0") else None
    value = _number(cell.removesuffix("%"), decimal_comma=True)
    if cell.endswith("%") or bare_percentages:
        value /= 100
    if value > 1:
        raise ValueError("is over 100%")
    if bare_percentages and not cell.endswith("%") and 0 < value < Decimal("0.01"):
        raise ValueError("may be a fraction, but other rows are over 1; write every rate with %")
    return float(value)


def moment(cell: str) -> datetime | None:
    """Only ISO 8601 leaves no doubt about the day and the month."""
    if cell.casefold() in _NOT_KNOWN:
        return None
    try:
        return datetime.fromisoformat(cell).replace(tzinfo=UTC)
    except ValueError:
        fix = "use the file as it was downloaded, or leave out work_seconds"
        raise ValueError(f"is not written like 2021-05-13T10:00:00; {fix}") from None


def is_bare_percentage(cell: str) -> bool:
    try:
        return 1 < _number(cell, decimal_comma=True) <= 100
    except ValueError:
        return False


def has_decimal_comma(cell: str) -> bool:
    """Whether its comma can only be a decimal one."""
    return re.fullmatch(r"\d+,(\d\d?|\d{4,})|(0|\d{4,}),\d+", cell) is not None


def _number(cell: str, *, decimal_comma: bool) -> Decimal:
    text = re.sub(r"(?<=\d)[\s'’](?=\d{3}\b)", "", cell.strip()).removeprefix("+")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text) and not decimal_comma:
        whole, fraction = text.replace(",", ""), text.replace(",", ".")
        raise ValueError(f"could be {whole} or {fraction}; write it as one of those")
    if re.fullmatch(r"\d{1,3}(,\d{3})+\.\d*", text):
        text = text.replace(",", "")
    elif re.fullmatch(r"\d{1,3}(\.\d{3})+,\d*", text):
        text = text.replace(".", "")
    text = text.replace(",", ".")
    if not re.fullmatch(r"(\d{1,15}(\.\d*)?|\.\d+)([eE][-+]?\d\d?)?", text):
        raise ValueError("is not a number of 0 or more")
    return Decimal(text)
