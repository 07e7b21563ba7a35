"""The languages of the two families."""

from collections.abc import Callable
from pathlib import Path

from crowdscribe.engines.neural.folder import CONFIG, GENERATION, TOKENIZER, WHISPER, read_json
from crowdscribe.errors import InputError
from crowdscribe.text.languages import MIXED, locale_of

_TOKENS_OF_V3 = 8193
_CYRILLIC = "абвгдежзийклмнопрстуфхцчшщьюя"

_AS_WHISPER_HAS_IT = {"fil": "tl", "jv": "jw", "nb": "no"}

# Those of Parakeet TDT v3, each with the letters that it has beyond a to z.
PARAKEET_LETTERS = {
    "bg": _CYRILLIC + "ъѝ",
    "cs": "áčďéěíňóřšťúůýž",
    "da": "æøåé",
    "de": "äöüßé",
    "el": "αάβγδεέζηήθιίϊΐκλμνξοόπρσςτυύϋΰφχψωώ",
    "en": "é",
    "es": "áéíñóúü",
    "et": "äöõüšž",
    "fi": "äöåšž",
    "fr": "àâæçéèêëîïôœùûüÿ",
    "hr": "čćđšž",
    "hu": "áéíóöőúüű",
    "it": "àèéìíîòóùú",
    "lt": "ąčęėįšųūž",
    "lv": "āčēģīķļņšūž",
    "mt": "àċèġħìòùż",
    "nl": "áàäéèêëíïóöúü",
    "pl": "ąćęłńóśźż",
    "pt": "áàâãçéêíóôõúüºª",
    "ro": "ăâîșțşţ",
    "ru": _CYRILLIC + "ёъыэ",
    "sk": "áäčďéíĺľňóôŕšťúýž",
    "sl": "čćđšž",
    "sv": "åäöé",
    "uk": _CYRILLIC + "ґєіїʼ",
}


class LanguageError(InputError):
    """A sound model that lacks the language."""


def check_language(folder: Path, language: str, name: str) -> None:
    """Any model of several languages takes MIXED, and is then held to none."""
    if not _languages(folder)(language):
        called = locale_of(language).english_name or repr(language)
        raise LanguageError(
            f"{name} does not know {'mixed speech' if language == MIXED else called}"
        )


def _languages(folder: Path) -> Callable[[str], bool]:
    config = read_json(folder / CONFIG)
    if config.get("model_type") == WHISPER:
        if isinstance(tokens := read_json(folder / GENERATION).get("lang_to_id"), dict) and tokens:
            return lambda language: language == MIXED or whisper_token(language) in tokens
        return "en".__eq__
    if config.get("vocab_size") == _TOKENS_OF_V3:
        return {*PARAKEET_LETTERS, MIXED}.__contains__
    # Other Parakeets do not say, but one that has only a to z is English.
    letters = filter(str.isalpha, str(read_json(folder / TOKENIZER).get("model")))
    return "en".__eq__ if all(map(str.isascii, letters)) else lambda _: True


def is_foreign(text: str, language: str) -> bool:
    """Whether it has a letter that the language lacks."""
    own = PARAKEET_LETTERS.get(language)
    letters = filter(str.isalpha, text.lower())
    return own is not None and any(not one.isascii() and one not in own for one in letters)


def whisper_token(language: str) -> str:
    return f"<|{_AS_WHISPER_HAS_IT.get(language, language)}|>"
