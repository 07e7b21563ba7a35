"""The languages of the two families."""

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


def is_foreign(text: str, language: str) -> bool:
    """Whether it has a letter that the language lacks."""
    own = PARAKEET_LETTERS.get(language)
    letters = filter(str.isalpha, text.lower())
    return own is not None and any(not one.isascii() and one not in own for one in letters)


def whisper_token(language: str) -> str:
    return f"<|{_AS_WHISPER_HAS_IT.get(language, language)}|>"
