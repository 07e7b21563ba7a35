"""From the name that a person gives a language to its ISO 639 code."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

_NAMES = {
    "ar": "arabic العربية",
    "bn": "bengali বাংলা",
    "ca": "catalan català",
    "cs": "czech čeština",
    "da": "danish dansk",
    "de": "german deutsch deu",
    "el": "greek ελληνικά",
    "en": "english inglés ingles eng",
    "es": "spanish español espanol castellano spa",
    "fa": "persian farsi فارسی",
    "fi": "finnish suomi",
    "fr": "french français fra",
    "he": "hebrew עברית",
    "hi": "hindi हिन्दी",
    "hu": "hungarian magyar",
    "id": "indonesian",
    "it": "italian italiano ita",
    "ja": "japanese 日本語",
    "ko": "korean 한국어",
    "nl": "dutch nederlands",
    "no": "norwegian norsk",
    "pl": "polish polski",
    "pt": "portuguese português por",
    "ro": "romanian română",
    "ru": "russian русский rus",
    "sv": "swedish svenska",
    "sw": "swahili kiswahili",
    "ta": "tamil தமிழ்",
    "te": "telugu తెలుగు",
    "th": "thai ไทย",
    "tr": "turkish türkçe",
    "uk": "ukrainian українська",
    "ur": "urdu اردو",
    "vi": "vietnamese",
    "zh": "chinese mandarin 中文",
}
_CODE_OF_NAME = {name: code for code, names in _NAMES.items() for name in names.split()}
_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*")
_NO_ONE_LANGUAGE = {"mix", "mul", "und", "unk"}


@lru_cache(maxsize=1024)
def language_code(name: str | None) -> str | None:
    """Both "Mexican Spanish" and "es-MX" give "es"; what names no one language gives None."""
    name = (name or "").strip().lower()
    if (tag := _TAG.fullmatch(name)) and name not in _NO_ONE_LANGUAGE:
        return _CODE_OF_NAME.get(tag[1], tag[1])
    named = {_CODE_OF_NAME[word] for word in re.split(r"[ ,/()+-]", name) if word in _CODE_OF_NAME}
    return named.pop() if len(named) == 1 else None


def commonest_language(marks: Iterable[str | None], default: str) -> str:
    """The code of the language marked most often; `default`'s on a tie or where that is "Mixed"."""
    fallback = language_code(default) or default
    leaders = Counter(language_code(mark) for mark in marks if mark).most_common(2)
    if not leaders or (len(leaders) == 2 and leaders[0][1] == leaders[1][1]):
        return fallback
    return leaders[0][0] or fallback
