"""Which model drafts a language in a project."""

from pathlib import Path

from django.conf import settings
from django.db import transaction

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.languages import language_name
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.corpus.drafts.drafter import Drafter
from crowdscribe.apps.corpus.models import StoredModel
from crowdscribe.apps.corpus.speech_models.choice import models_of, working_models
from crowdscribe.apps.corpus.speech_models.stored_files import NEURAL, ModelFiles
from crowdscribe.engines.neural import hub
from crowdscribe.engines.registry import SPHINX, default_model_name, is_sphinx
from crowdscribe.errors import InputError
from crowdscribe.text.languages import language_code

DEFAULT, OFF = "default", "off"
# The two families, from their makers: few enough that a requester cannot fill the disk.
_FROM_ITS_MAKERS = ("openai/whisper-", "nvidia/parakeet-tdt-")


def chosen_name(project: Project, language: str) -> str:
    """`DEFAULT`, `OFF`, `SPHINX` or a name on the hub."""
    if choice := project.drafting_choices.filter(language=language).first():
        return choice.name
    at_work = project.speech_models.filter(at_work=True, language=language)
    return SPHINX if set(at_work.values_list("neural", flat=True)) == {False} else DEFAULT


def tuned_at_work(project: Project, language: str) -> StoredModel | None:
    return project.speech_models.filter(at_work=True, neural=True, language=language).first()


def drafter_for(project: Project, language: str, *, asked: bool = False) -> Drafter | None:
    """Where drafting is off, there is one only for those who ask."""
    name = chosen_name(project, language)
    if name == SPHINX:
        return sphinx_drafter(project, language)
    if settings.DRAFTING_MODEL == OFF:
        return sphinx_drafter(project, language) if asked else None
    if name == OFF and not asked:
        return None
    if tuned := tuned_at_work(project, language):
        return Drafter(tuned.name, language, tuned.parts)
    return _untuned(project, language)


def _untuned(project: Project, language: str) -> Drafter | None:
    name = chosen_name(project, language)
    return Drafter(name, language) if hub.is_name(name) else default_drafter(project, language)


def base_to_tune(project: Project, language: str) -> Drafter | None:
    """The neural model that drafts the language while no fine-tuned one is at work."""
    if settings.DRAFTING_MODEL == OFF or not (base := _untuned(project, language)):
        return None
    if base.parts:
        return base if ModelFiles.from_json(base.parts).engine == NEURAL else None
    return None if is_sphinx(base.folder) else base


def default_drafter(project: Project, language: str) -> Drafter | None:
    """A registered neural model, or else the site's setting, or else the best for the language."""
    name = settings.DRAFTING_MODEL
    if name == OFF or language_code(language) != language:  # Such as a clip of mixed languages.
        return None
    if stored := models_of(project).filter(neural=True, adapted=False, language=language).first():
        return Drafter(stored.name, language, stored.parts)
    if name == SPHINX:
        return sphinx_drafter(project, language)
    if Path(name).is_absolute():
        return Drafter(Path(name).name, language, folder=name)
    return Drafter(name or default_model_name(language), language)


def sphinx_drafter(project: Project, language: str) -> Drafter | None:
    """The one that scores the answers."""
    if not (files := working_models(project).get(language)):
        return None
    adapted = project.speech_models.filter(at_work=True, neural=False, language=language).first()
    return Drafter(adapted.name if adapted else SPHINX, language, files.to_json())


@transaction.atomic
def choose(project: Project, language: str, name: str, by: User) -> None:
    """The drafts that are there stay, until their recording is drafted again."""
    if language not in project.languages:
        raise InputError(f"{language[:20]!r} is not one of the project's languages.")
    if name == SPHINX and not sphinx_drafter(project, language):
        raise InputError(f"There is no Sphinx model for {language_name(language)}. Register one.")
    if name not in (DEFAULT, OFF, SPHINX, chosen_name(project, language)):
        _check_download(name, by)
    before = _untuned(project, language)
    project.drafting_choices.update_or_create(language=language, defaults={"name": name})
    if name not in (OFF, SPHINX) and _untuned(project, language) != before:
        # A fine-tuned model would go on drafting in place of the one just chosen.
        project.speech_models.filter(neural=True, language=language).update(at_work=False)
    audit.record(project, by, "chose a drafting model", f"{name}, for {language_name(language)}")


def _check_download(name: str, by: User) -> None:
    if not hub.is_name(name):
        raise InputError("Give a model's name on the Hugging Face hub, like openai/whisper-small.")
    if settings.DRAFTING_MODEL == OFF:
        raise InputError("Neural models are turned off on this site.")
    if not (by.is_superuser or name.startswith(_FROM_ITS_MAKERS)):
        makers = " or ".join(_FROM_ITS_MAKERS)
        raise InputError(
            f"Only an administrator can have the site download {name}. "
            f"You can choose a model whose name starts with {makers}."
        )
