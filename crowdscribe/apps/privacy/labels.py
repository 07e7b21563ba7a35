"""Codes in place of the names of projects, files, recordings, clips and speakers."""

import re
import secrets
from pathlib import PurePath
from typing import Any

from django.db.models import QuerySet, Value
from django.db.models.functions import Replace

from crowdscribe.apps.accounts.membership import free_slug
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.models import Clip, Draft, Recording, Speaker
from crowdscribe.apps.corpus.signals import recording_renamed, speaker_renamed
from crowdscribe.apps.privacy.clip_texts import ClipTexts
from crowdscribe.apps.privacy.models import Original
from crowdscribe.apps.privacy.originals import Cell, Originals
from crowdscribe.apps.privacy.rules import Rules

RECORDING, FILE, CLIP, DRAFT_FILE, SPEAKER = "recording", "file", "clip", "draft file", "speaker"
PROJECT = "project"
_NUMBERING = re.compile(r"(?: \(\d+\))?((?:-ch\d+)?(?:-\d+)*)")


def original_file_name(recording: Recording) -> str:
    return _originals_of(recording).text(Cell(FILE, recording.pk), recording.file_name)


def hide_project_name(rules: Rules) -> None:
    """It heads every page, and its address names the exports. That address changes only once."""
    project = rules.project
    cell, code = Cell(PROJECT, project.pk), f"Project {project.pk}"
    originals = Originals(Original.objects.filter(**cell._asdict()), project=project)
    row = Project.objects.filter(pk=project.pk)
    stored, slug, former = row.values_list("name", "slug", "former_slug").get()
    name = originals.text(cell, stored)
    wanted = code if rules.is_in(name) else name
    originals.keep(cell, name, wanted)
    if not former and rules.is_in(slug.replace("-", " ")):
        slug, former = free_slug(code), slug
    project.name, project.slug, project.former_slug = wanted, slug, former
    row.update(name=wanted, slug=slug, former_slug=former)


def hide_recording_name(recording: Recording, rules: Rules) -> None:
    """A name that the requester chose stays, unless a term is in it."""
    project, originals, old = rules.project, _originals_of(recording), recording.name
    name = originals.text(Cell(RECORDING, recording.pk), old)
    file = PurePath(originals.text(Cell(FILE, recording.pk), recording.file_name))
    code, all_files = f"recording-{recording.pk}", rules.settings.hide_file_names
    hides_name = rules.is_in_label(name) or (all_files and name.startswith(file.stem[:100]))
    hides_file = all_files or rules.is_in_label(file.name)
    recording.name = _free(project.recordings.all(), recording, code if hides_name else name)
    suffix = file.suffix if len(file.suffix) < 6 and not rules.is_in_label(file.suffix) else ""
    old_file, recording.file_name = recording.file_name, code + suffix if hides_file else file.name
    originals.keep(Cell(RECORDING, recording.pk), name, recording.name)
    originals.keep(Cell(FILE, recording.pk), file.name, recording.file_name)
    if (old, old_file) != (recording.name, recording.file_name):
        names = {"name": recording.name, "file_name": recording.file_name}
        Recording.objects.filter(pk=recording.pk).update(**names)
        errors = project.jobs.filter(error__contains=old_file)
        errors.update(error=Replace("error", Value(old_file), Value(recording.file_name)))
    if old != recording.name:
        recording_renamed.send(Recording, recording=recording, old_name=old)


def hide_clip_name(texts: ClipTexts, rules: Rules) -> None:
    clip, originals, all_files = texts.clip, texts.originals, rules.settings.hide_file_names
    name = wanted = originals.text(Cell(CLIP, clip.pk), clip.name)
    is_code = re.fullmatch(rf"recording-{clip.recording_id}(-ch\d+)?(-\d+)*", name)
    if not is_code and (all_files or rules.is_in_label(name)):
        wanted = clip.name if clip.name != name else _code(clip, name)
    if wanted != clip.name:
        clip.name = _free(rules.project.clips.all(), clip, wanted)
        Clip.objects.filter(pk=clip.pk).update(name=clip.name)
    originals.keep(Cell(CLIP, clip.pk), name, clip.name)
    if texts.draft and (stored := clip.draft.file_name):
        file = originals.text(Cell(DRAFT_FILE, clip.pk), stored)
        hidden = "a brought file" if all_files or rules.is_in_label(file) else file
        originals.keep(Cell(DRAFT_FILE, clip.pk), file, hidden)
        if hidden != stored:
            Draft.objects.filter(pk=clip.pk).update(file_name=hidden)


def hide_speaker_name(speaker: Speaker, rules: Rules) -> None:
    cell = Cell(SPEAKER, speaker.pk)
    originals = Originals(Original.objects.filter(**cell._asdict()), project=rules.project)
    name = originals.text(cell, speaker.name)
    wanted = f"Person {speaker.pk}" if rules.is_in_label(name) else name
    if wanted != speaker.name:
        old, speaker.name = speaker.name, _free(rules.project.speakers.all(), speaker, wanted)
        Speaker.objects.filter(pk=speaker.pk).update(name=speaker.name)
        speaker_renamed.send(Speaker, speaker=speaker, old_name=old)
    originals.keep(cell, name, speaker.name)


def speaker_once_called(name: str, rules: Rules) -> Speaker | None:
    kept = rules.project.originals.filter(column=SPEAKER).values_list("row", "value")
    return rules.project.speakers.filter(pk__in=[pk for pk, old in kept if old == name]).first()


def _code(clip: Clip, name: str) -> str:
    if clip.recording:
        stem = PurePath(original_file_name(clip.recording)).stem
        if name.startswith(stem) and (numbering := _NUMBERING.fullmatch(name, len(stem))):
            return f"recording-{clip.recording_id}{numbering[1]}"
    return f"clip-{clip.pk:06}"


def _free(rows: QuerySet[Any], row: Recording | Clip | Speaker, wanted: str) -> str:
    if wanted == row.name or not rows.filter(name=wanted).exists():
        return wanted
    stem = wanted[:240]
    return row.name if row.name.startswith(f"{stem}~") else f"{stem}~{secrets.token_hex(3)}"


def _originals_of(recording: Recording) -> Originals:
    rows = Original.objects.filter(recording=recording)
    return Originals(rows, project_id=recording.project_id, recording=recording)
