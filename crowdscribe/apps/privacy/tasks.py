"""Hiding follows every write of a clip's sound or text, in the same transaction."""

from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.corpus.models import Clip, Recording, Speaker, StoredModel
from crowdscribe.apps.corpus.signals import drafts_stored, gold_stored, speakers_found
from crowdscribe.apps.hits.models import Assignment, Batch, PublicLink, Report, WorkSettings
from crowdscribe.apps.hits.signals import answer_stored, typing_saved
from crowdscribe.apps.privacy import hiding as hiding  # for its kind of job
from crowdscribe.apps.privacy import labels, notes
from crowdscribe.apps.privacy.clip_texts import ANSWER, CORRECTION, GOLD
from crowdscribe.apps.privacy.concealing import conceal, conceal_brought
from crowdscribe.apps.privacy.originals import Cell
from crowdscribe.apps.privacy.rules import Rules, hides_anything
from crowdscribe.apps.prolific.models import Study
from crowdscribe.text.tags import has_private_tag

notes.hide_terms_in(StoredModel, "project", "name")
notes.hide_terms_in(Study, "project", "title", "description")
notes.hide_terms_in(Batch, "project", "name", "instructions")
notes.hide_terms_in(PublicLink, "project", "name", "consent")
notes.hide_terms_in(Assignment, "batch__project", "reason")
notes.hide_terms_in(Report, "assignment__batch__project", "note")


@receiver(answer_stored)
def hide_in_answer(assignment: Assignment, **_: Any) -> None:
    if has_private_tag(assignment.text) or hides_anything(assignment.batch.project_id):
        conceal(assignment.batch.project, [assignment.clip_id], Cell(ANSWER, assignment.pk))
        assignment.refresh_from_db(fields=["text", "reply", "sheet", "sent_digest"])


@receiver(typing_saved)
def hide_in_typing(project: Project, typing: dict[str, Any], **_: Any) -> None:
    if typing.get("text") and hides_anything(project):
        typing["text"] = Rules.of(project).hidden(typing["text"])


@receiver([drafts_stored, gold_stored])
def hide_in_drafts_and_gold(project: Project, clip_ids: list[int], **_: Any) -> None:
    conceal_brought(project, clip_ids)


@receiver(post_save, sender=Clip)
def hide_in_clip(instance: Clip, update_fields: Any, **_: Any) -> None:
    if has_private_tag(instance.gold or "") or hides_anything(instance.project_id):
        fresh = Cell(GOLD, instance.pk) if "gold" in (update_fields or ()) else None
        conceal(instance.project, [instance.pk], fresh)
        instance.refresh_from_db(fields=["name", "audio", "gold", "awaits_hiding"])


@receiver(post_save, sender=Consensus)
def hide_in_correction(instance: Consensus, **_: Any) -> None:
    if has_private_tag(instance.readable) or hides_anything(instance.clip.project_id):
        conceal(instance.clip.project, [instance.pk], Cell(CORRECTION, instance.pk))
        instance.refresh_from_db(fields=["text", "readable", "edit", "detail", "as_of"])


@receiver(post_save, sender=Project)
def hide_in_project(instance: Project, created: bool, **_: Any) -> None:
    if not created and hides_anything(instance):
        labels.hide_project_name(Rules.of(instance))


@receiver(post_save, sender=Recording)
def hide_in_recording(instance: Recording, created: bool, update_fields: Any, **_: Any) -> None:
    if (created or "name" in (update_fields or ["name"])) and hides_anything(instance.project_id):
        labels.hide_recording_name(instance, Rules.of(instance.project))


@receiver(post_save, sender=Speaker)
def hide_in_speaker(instance: Speaker, **_: Any) -> None:
    if hides_anything(instance.project_id):
        labels.hide_speaker_name(instance, Rules.of(instance.project))


@receiver(speakers_found)
def hide_in_speakers(project: Project, by_name: dict[str | None, Speaker], **_: Any) -> None:
    """A name that is given again stands for the speaker who was given a code for it."""
    if hides_anything(project):
        rules = Rules.of(project)
        for name, speaker in list(by_name.items()):
            if name and rules.is_in_label(name):
                if (same := labels.speaker_once_called(name, rules)) and not speaker.clips.exists():
                    speaker.delete()
                    by_name[name] = same
                else:
                    labels.hide_speaker_name(speaker, rules)


@receiver(post_save, sender=WorkSettings)
def hide_in_glossary(instance: WorkSettings, **_: Any) -> None:
    if hides_anything(instance.project_id):
        notes.hide_in_glossary(Rules.of(instance.project))
