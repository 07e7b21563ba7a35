"""The glossary, and the buttons that type tags and letters."""

from typing import NamedTuple

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.hits.models import WorkSettings

LETTERS = {
    "ca": "àçéèíïóòúü",
    "cs": "áčďéěíňóřšťúůýž",
    "da": "æøå",
    "de": "äöüß",
    "es": "áéíóúüñ¿¡",
    "fi": "äö",
    "fr": "àâçéèêëîïôœùû",
    "hu": "áéíóöőúüű",
    "it": "àèéìòù",
    "nl": "éëï",
    "pl": "ąćęłńóśźż",
    "pt": "áâãàçéêíóôõú",
    "ro": "ăâîșț",
    "sv": "åäö",
    "tr": "çğıöşü",
}


class Term(NamedTuple):
    spelling: str
    note: str


class TypingAids(NamedTuple):
    glossary: list[Term]
    tags: list[str]
    letters: list[str]


def typing_aids(project: Project) -> TypingAids:
    settings = WorkSettings.of(project)
    entries = (line.partition(":") for line in settings.glossary.splitlines())
    letters = settings.letters or "".join(LETTERS.get(code, "") for code in project.languages)
    return TypingAids(
        [Term(spelling.strip(), note.strip()) for spelling, _, note in entries if spelling.strip()],
        settings.tags.splitlines(),
        list(dict.fromkeys("".join(letters.split()))),
    )
