"""From a table's bytes to its lines. Text that would come out garbled is refused."""

import io
import math

import charset_normalizer
import regex

from crowdscribe.errors import InputError
from crowdscribe.formats.tables.delimited import SEPARATORS
from crowdscribe.formats.tables.grid import check_size, shown
from crowdscribe.text.languages import language_code
from crowdscribe.text.reading.code_switching import language_of

_UNICODE = ["utf_8", "utf_16"]
_WESTERN = "cp1252"
_WESTERN_LANGUAGES = "af br ca da de en es eu fi fr ga gl id is it lb ms nl no pt sv sw tl"
_CODE_PAGES = {  # what Windows saves each language in
    "cp1250": "bs cs dsb hr hsb hu pl ro sk sl sq sr",
    "cp1251": "be bg kk ky mk mn ru sr tg tt uk",
    "cp1253": "el",
    "cp1254": "az tr",
    "cp1255": "he",
    "cp1256": "ar fa ur",
    "cp1257": "et lt lv",
    "cp1258": "vi",
    "cp874": "th",
    "cp932": "ja",
    "cp949": "ko",
    "gb18030": "zh",
}
_SAVE_AS = "save it as XLSX or UTF-8 CSV"
# What no one types, and a wrong code page gives: a sign inside a word, and a capital after a small
# letter. Another script read as Windows-1252 also gives words of nothing but accents.
_GARBLED = r"\p{L}[¤¦§¨¬¯¸¹³†ˆ‰]+\p{L}|\p{Ll}[‡±]|¶\p{Ll}|\p{Ll}[\p{Lu}--\p{ASCII}]|[､｢｣][ｦ-ﾟ]"
_NOT_WESTERN = (
    r"[À-ÿ--[ÄÖÜäöüß]]{4}|\b(?![çÇ]à)(?=\w{0,2}[àèìòïîëêûÿ])[À-ÿ]{2,3}\b"
    r"|[ÂÃ][\xa0-¿]|â€|\w[ýðÝ]\w"
)
_LINES_JUDGED = 50
_TWO_BYTES = ("cp932", "cp949", "gb18030")


def text_lines(data: bytes, name: str, language: str, advice: str = _SAVE_AS) -> list[str]:
    """A file's lines with their endings."""
    rows = max(data.count(b"\n"), data.count(b"\r"))
    check_size(name, rows, cells=max(map(data.count, SEPARATORS.encode())))
    code = language_code(language)
    own = [page for page, codes in _CODE_PAGES.items() if code in codes.split()]
    encodings = [*_UNICODE, *own, _WESTERN]
    # Spam is text too, however messy, and bytes that are valid Unicode were meant as that.
    matches = charset_normalizer.from_bytes(
        data, threshold=math.inf, cp_isolation=encodings, preemptive_behaviour=False
    )
    best = min(
        matches,
        key=lambda one: (one.encoding not in _UNICODE, one.chaos, encodings.index(one.encoding)),
        default=None,
    )
    if best is None:
        raise _not_utf8(data, name, advice)
    try:
        # Unlike str.splitlines, this leaves form feeds and Unicode's line separators in cells.
        lines = list(io.TextIOWrapper(io.BytesIO(data), best.encoding, newline=""))
    except UnicodeError:
        raise _not_utf8(data, name, advice) from None
    _check(lines, data, best.encoding, name, code, advice)
    lines[0] = lines[0].removeprefix("\ufeff")
    return lines


def _check(
    lines: list[str], data: bytes, encoding: str, name: str, language: str | None, advice: str
) -> None:
    if not any(line.strip("\ufeff \t\r\n") for line in lines):
        raise InputError(f"{name}: is empty")
    for row, line in enumerate(lines, 1):
        if "\0" in line:
            raise InputError(f"{name}, row {row}: has a null character (U+0000); {advice}")
    if encoding in _UNICODE:
        return
    as_utf8 = data.decode(errors="replace")
    beyond_ascii = len(as_utf8) - len(as_utf8.encode("ascii", "ignore"))
    # A code page of two bytes gives some UTF-8 by chance.
    if (4 if encoding in _TWO_BYTES else 2) * as_utf8.count("\ufffd") <= beyond_ascii:
        raise _not_utf8(data, name, advice)
    western = encoding == _WESTERN and language != "is"
    garbled = regex.compile(f"{_GARBLED}|{_NOT_WESTERN}" if western else _GARBLED, regex.V1)
    accented = [(row, line) for row, line in enumerate(lines, 1) if not line.isascii()]
    wrong = [(row, line) for row, line in accented if garbled.search(line)]
    if not wrong and not _fits_code_page([line for _, line in accented[:_LINES_JUDGED]], encoding):
        wrong = accented
    for row, line in wrong:
        raise InputError(
            f"{name}, row {row}: its encoding is not UTF-8, and as "
            f"{encoding.replace('cp', 'Windows-')} it reads {shown(line.strip())}; "
            f"{advice}, or name its language"
        )


def _fits_code_page(lines: list[str], encoding: str) -> bool:
    """Polish as Windows-1252 is still Polish, and KOI8 as Windows-1251 is all capitals."""
    words = regex.findall(r"\b\p{L}{3,}\b", " ".join(line[:500] for line in lines))
    if encoding == "cp1251":
        return not "".join(word for word in words if not word.isascii()).isupper()
    elsewhere = " ".join(_CODE_PAGES.values()).split()
    if encoding != _WESTERN or len(words) < 2:
        return True
    return language_of(" ".join(words), [*elsewhere, *_WESTERN_LANGUAGES.split()]) not in elsewhere


def _not_utf8(data: bytes, name: str, advice: str) -> InputError:
    try:
        if b"\0" not in data:
            data.decode()
    except UnicodeDecodeError as error:
        row = len(data[: error.start + 1].splitlines())
        byte = f"the byte 0x{data[error.start]:02X} is not text in the UTF-8 encoding"
        return InputError(f"{name}, row {row}: {byte}; {advice}")
    return InputError(f"{name}: is not text that can be read; {advice}")
