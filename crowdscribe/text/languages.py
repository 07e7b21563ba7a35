"""From the name that a person gives a language to its ISO 639 code, by Unicode's CLDR."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache, lru_cache

from babel import Locale, UnknownLocaleError, localedata
from babel.core import get_global

from crowdscribe.errors import InputError

MIXED = "mixed"  # stands where a code would, for speech in more than one language

_NOT_IN_CLDR = {
    "bengali": "bn",
    "castellano": "es",
    "farsi": "fa",
    "frisian": "fy",
    "mandarin": "zh",
    "mix": MIXED,
    "mixed": MIXED,
    "mul": MIXED,
    **dict.fromkeys(["multiple", "mixto", "mezcla", "bilingual", "bilingue", "spanglish"], MIXED),
}
_NO_LANGUAGE = {"", "other", "und", "unk", "unknown", "zxx"}
_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{1,5})*")


def language_code(name: str | None) -> str | None:
    """Both "Mexican Spanish" and "es-MX" give "es"; what names no one language gives None."""
    code = code_or_mixed(name)
    return None if code == MIXED else code


@lru_cache(maxsize=1024)
def code_or_mixed(name: str | None) -> str | None:
    """As `language_code`, but "Mixed" and "Spanish/English" give MIXED."""
    name = _folded(name or "")
    if name in _NO_LANGUAGE or name in _NOT_IN_CLDR:
        return _NOT_IN_CLDR.get(name)
    if (tag := _TAG.fullmatch(name)) and (code := _code_of_tag(tag[1])):
        return code
    if name.startswith(("non-", "non ", "not ")):
        return None
    if 1 < len(parts := re.split(r"\s*[/;,+&]\s*", name)) < 9:
        return (
            MIXED if len(set(map(code_or_mixed, parts)) - {None}) > 1 else code_or_mixed(parts[0])
        )
    unqualified = re.sub(r"\s*\(.*\)$", "", name)
    for codes in (_english_names, _other_names):
        if code := codes().get(name) or codes().get(unqualified):
            return code
        if named := {codes().get(word) for word in re.split(r"[ ,/()+&-]", name)} - {None}:
            return named.pop() if len(named) == 1 else MIXED
    return None


def checked_language(name: str) -> str:
    """The code of a language that a user named, or MIXED."""
    if code := code_or_mixed(name):
        return code
    near = get_close_matches(_folded(name), _english_names(), 1, 0.75)
    advice = f"did you mean {near[0].title()}?" if near else "give its name or code, such as 'es'"
    raise InputError(f"there is no language {name[:40]!r}: {advice}")


def commonest_language(marks: Iterable[str | None], default: str) -> str:
    """The code that is marked most often, or MIXED. `default` settles a tie without MIXED."""
    counts = Counter(code_or_mixed(mark) for mark in marks if mark)
    leaders = [code for code, count in counts.items() if count == max(counts.values())]
    if MIXED in leaders:
        return MIXED
    return (leaders[0] if len(leaders) == 1 else None) or code_or_mixed(default) or default


@lru_cache(maxsize=64)
def locale_of(code: str) -> Locale:
    """CLDR's root serves a language that it lacks: decimal points, and signs in place of words."""
    try:
        return Locale(code)
    except (UnknownLocaleError, ValueError):
        return Locale("root")


def _folded(name: str) -> str:
    letters = unicodedata.normalize("NFD", name.strip().casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _code_of_tag(tag: str) -> str | None:
    if tag in locale_of("en").languages:
        return tag
    if alias := get_global("language_aliases").get(tag):
        return str(alias).partition("_")[0]
    return tag if tag in get_global("likely_subtags") else None


def _names_in(code: str) -> dict[str, str]:
    names = locale_of(code).languages.items()
    return {_folded(name): tag.partition("_")[0] for tag, name in names if tag != "mul"}


@cache
def _english_names() -> dict[str, str]:
    return _names_in("en") | _NOT_IN_CLDR


@cache
def _other_names() -> dict[str, str]:
    """In Spanish, and in each language itself, which takes a second to load."""
    codes = [code for code in localedata.locale_identifiers() if "_" not in code]
    own = {_folded(name): code for code in codes if (name := Locale(code).language_name)}
    return _names_in("es") | own
