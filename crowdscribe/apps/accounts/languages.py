"""The languages that a project can be in."""

from django.conf.locale import LANG_INFO

MIXED = "mixed"
OTHER = "other"

_NAMES = {code: str(info["name"]) for code, info in LANG_INFO.items() if "-" not in code} | {
    "zh": "Chinese"
}


def language_choices() -> list[tuple[str, str]]:
    return sorted(_NAMES.items(), key=lambda choice: choice[1])


def language_name(code: str) -> str:
    return _NAMES.get(code, code.capitalize())
