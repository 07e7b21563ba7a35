"""What a project has asked to have hidden."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.prepared import Argument, Prepared
from crowdscribe.apps.privacy.models import PrivacySettings
from crowdscribe.redaction.terms import Finder, Term

_SETTINGS_OF = Prepared(
    PrivacySettings.objects.filter(project=Argument("project")).values_list("pk")
)


@dataclass(frozen=True)
class Rules:
    project: Project
    settings: PrivacySettings
    finder: Finder

    @classmethod
    def of(cls, project: Project) -> Self:
        terms = project.hidden_terms.order_by("pk").values_list("pk", "text", "tag")
        finder = _finder(tuple(Term(*term) for term in terms), tuple(project.languages))
        return cls(project, PrivacySettings.of(project), finder)

    def hidden(self, text: str) -> str:
        """For a text that has no sound to go with it."""
        return self.finder.hidden(text, self.project.language) if self.finder else text

    def is_in(self, text: str) -> bool:
        return self.hidden(text) != text

    def is_in_label(self, label: str) -> bool:
        return self.finder.is_in_label(label, self.project.language)


def hides_anything(project: Project | int) -> bool:
    return bool(_SETTINGS_OF(project=project if isinstance(project, int) else project.pk))


@lru_cache(maxsize=8)  # It remembers the words that it has compared.
def _finder(terms: tuple[Term, ...], languages: tuple[str, ...]) -> Finder:
    return Finder(terms, languages)
