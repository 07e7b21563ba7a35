"""The languages that a project can be in."""

from babel import Locale
from django.conf.locale import LANG_INFO

OTHER = "other"

# Django's names come first, as gettext has their translations.
_NAMES: dict[str, str] = {**Locale("en").languages} | {
    code: str(info["name"]) for code, info in LANG_INFO.items() if "-" not in code
}


def language_choices() -> list[tuple[str, str]]:
    codes = {code.partition("-")[0] for code in LANG_INFO}
    return sorted(((code, _NAMES[code]) for code in codes), key=lambda choice: choice[1])


def language_name(code: str) -> str:
    return _NAMES.get(code, code.capitalize())
