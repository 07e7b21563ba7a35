"""Terms in what is written beside the transcripts: instructions, reasons and the glossary."""

from operator import attrgetter
from typing import Any

from django.db.models import Model
from django.db.models.signals import post_save

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.hits.default_texts import (
    CONSENT,
    INSTRUCTIONS,
    REVIEW_INSTRUCTIONS,
    for_project,
)
from crowdscribe.apps.hits.models import WorkSettings
from crowdscribe.apps.jobs.cache import content_key
from crowdscribe.apps.privacy.labels import SPEAKER
from crowdscribe.apps.privacy.models import Original
from crowdscribe.apps.privacy.originals import Cell, Originals
from crowdscribe.apps.privacy.rules import Rules, hides_anything

GLOSSARY = "glossary"
_STOCK = (INSTRUCTIONS, REVIEW_INSTRUCTIONS, CONSENT)

# Each model, with the way from it to its project, and its columns of free text.
_NOTES: dict[type[Model], tuple[str, tuple[str, ...]]] = {}


def hide_terms_in(model: type[Model], to_project: str, *columns: str) -> None:
    """From now on, whenever a row is saved or a term is added."""
    _NOTES[model] = to_project, columns
    post_save.connect(_hide_when_saved, model)


def _hide_when_saved(sender: type[Model], instance: Model, update_fields: Any, **_: Any) -> None:
    to_project, columns = _NOTES[sender]
    if any(getattr(instance, one) for one in columns if not update_fields or one in update_fields):
        project = attrgetter(to_project.replace("__", "."))(instance)
        if project and hides_anything(project):  # A stored model may be the whole site's.
            for column in columns:
                kept = project.originals.filter(column=_name(sender, column), row=instance.pk)
                rows = [(instance.pk, getattr(instance, column))]
                _hide(sender, column, rows, Originals(kept, project=project), Rules.of(project))


def hidden_note(project: Project, text: str) -> str:
    """For one that is stored in bulk, and whose original is in the audit trail."""
    return Rules.of(project).hidden(text) if text and hides_anything(project) else text


def hide_in_notes(rules: Rules) -> None:
    project = rules.project
    for model, (to_project, columns) in _NOTES.items():
        for column in columns:
            rows = model._default_manager.filter(**{to_project: project}).exclude(**{column: ""})
            kept = Originals(project.originals.filter(column=_name(model, column)), project=project)
            _hide(model, column, list(rows.values_list("pk", column)), kept, rules)


def _hide(
    model: type[Model], column: str, rows: list[tuple[int, str]], kept: Originals, rules: Rules
) -> None:
    longest = getattr(model._meta.get_field(column), "max_length", None)
    # The site's own words name nobody, though a patient may be called Mark or Will.
    stock = [for_project(one, rules.project).split() for one in _STOCK]
    for pk, stored in rows:
        cell = Cell(_name(model, column), pk)
        original = kept.text(cell, stored)
        hidden = original if original.split() in stock else rules.hidden(original)
        hidden = hidden if hidden == original else hidden[:longest]
        kept.keep(cell, original, hidden)
        if hidden != stored:
            model._default_manager.filter(pk=pk).update(**{column: hidden})


def hide_in_glossary(rules: Rules) -> None:
    """A line that has a term in it is taken out, and put back once it has none."""
    project, settings = rules.project, WorkSettings.of(rules.project)
    cell = Cell(GLOSSARY, project.pk)
    kept = Originals(Original.objects.filter(**cell._asdict()), project=project)
    stored = settings.glossary.splitlines()
    lines = [*stored, *(line for line in kept.behind(cell, "") or [] if line not in stored)]
    shown = [line for line in lines if not rules.is_in(line)]
    kept.keep(cell, [line for line in lines if line not in shown] or None, "")
    if shown != stored:
        WorkSettings.objects.filter(pk=settings.pk).update(glossary="\n".join(shown))


def forget_erased(project: Project) -> None:
    """Delete the originals of notes and speakers that have since been deleted or rewritten."""
    columns = {_name(m, one): (m, one) for m, (_, own) in _NOTES.items() for one in own}
    columns[SPEAKER] = project.speakers.model, "name"
    for original in project.originals.filter(column__in=columns):
        model, column = columns[original.column]
        stored = model._default_manager.filter(pk=original.row).values_list(column, flat=True)
        if content_key(stored.first()) != original.digest:
            original.delete()


def _name(model: type[Model], column: str) -> str:
    return f"{model._meta.label_lower}.{column}"
