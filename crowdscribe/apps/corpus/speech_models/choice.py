"""Which Sphinx model serves a language in a project: it scores, listens and is adapted."""

from django.db import transaction
from django.db.models import F, Q, QuerySet

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.models import StoredModel
from crowdscribe.apps.corpus.signals import corpus_changed
from crowdscribe.apps.corpus.speech_models.stored_files import ModelFiles
from crowdscribe.apps.corpus.speech_models.upload import store_base
from crowdscribe.engines.interface import SpeechModel
from crowdscribe.engines.registry import SPHINX
from crowdscribe.errors import InputError

BUNDLED = ModelFiles(SPHINX, "en")


def models_of(project: Project) -> QuerySet[StoredModel]:
    """The project's own before the site's, and the newest first."""
    return StoredModel.objects.filter(Q(project=project) | Q(project=None)).order_by(
        F("project").asc(nulls_last=True), "-pk"
    )


def files_of(stored: StoredModel) -> ModelFiles:
    if stored.parts is None:
        raise InputError(f"{stored.name} has not passed its check")
    return ModelFiles.from_json(stored.parts)


def base_models(project: Project) -> dict[str, ModelFiles]:
    """By language, the models that have heard none of this project's audio."""
    bases = models_of(project).filter(adapted=False, neural=False)
    registered = bases.filter(parts__isnull=False).reverse()
    return {"en": BUNDLED} | {model.language: files_of(model) for model in registered}


def working_models(project: Project) -> dict[str, ModelFiles]:
    """By language, the models that score answers."""
    at_work = project.speech_models.filter(at_work=True, neural=False)
    return base_models(project) | {model.language: files_of(model) for model in at_work}


def register(stored: StoredModel, checked: SpeechModel) -> None:
    stored.parts = store_base(stored.project, checked).to_json()
    with transaction.atomic():
        stored.save()
        announce(stored)


@transaction.atomic
def set_at_work(stored: StoredModel, at_work: bool) -> None:
    rivals = StoredModel.objects.filter(
        project=stored.project, language=stored.language, neural=stored.neural
    )
    if at_work:
        rivals.update(at_work=False)
    rivals.filter(pk=stored.pk).update(at_work=at_work)
    announce(stored)


def announce(stored: StoredModel) -> None:
    affected = Project.objects.filter(clips__language=stored.language).distinct()
    for project in affected.filter(pk=stored.project_id) if stored.project_id else affected:
        corpus_changed.send(Project, project=project)
