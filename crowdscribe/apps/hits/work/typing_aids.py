"""The glossary, and the buttons that type tags and letters."""

from typing import NamedTuple

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.hits.models import WorkSettings
from crowdscribe.text.glossary import Term, terms_in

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


class TypingAids(NamedTuple):
    glossary: list[Term]
    tags: list[str]
    letters: list[str]


def typing_aids(project: Project) -> TypingAids:
    settings = WorkSettings.of(project)
    letters = settings.letters or "".join(LETTERS.get(code, "") for code in project.languages)
    return TypingAids(
        terms_in(settings.glossary.splitlines()),
        settings.tags.splitlines(),
        list(dict.fromkeys("".join(letters.split()))),
    )
