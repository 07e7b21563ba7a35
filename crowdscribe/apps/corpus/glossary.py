"""A project's glossary, as drafting, fusion and live captions take it."""

from django.apps import apps

from crowdscribe.apps.accounts.models import Project
from crowdscribe.text.glossary import terms_in


def glossary_terms(project: Project) -> list[str]:
    # It is edited with the workbench's settings, whose app lies above this one.
    settings = apps.get_model("hits", "WorkSettings").objects.filter(project=project)
    text = settings.values_list("glossary", flat=True).first() or ""
    return [term.spelling for term in terms_in(text.splitlines())]
