"""Trusted transcripts."""

from collections.abc import Sequence

from django.db import transaction

from crowdscribe.accounts.models import Project
from crowdscribe.corpus.models import Clip
from crowdscribe.corpus.signals import corpus_changed
from crowdscribe.corpus.speakers import speakers_named
from crowdscribe.errors import InputError
from crowdscribe.formats.transcripts import Transcript


@transaction.atomic
def add_gold(project: Project, transcripts: Sequence[Transcript], file_name: str) -> list[str]:
    """Give these clips their gold, and speakers where named. Returns those that it lacks."""
    clips = {clip.name: clip for clip in project.clips.all()}
    matched = [transcript for transcript in transcripts if transcript.clip in clips]
    if not matched:
        raise InputError(f"{file_name}: none of its clips is in the project")
    speakers = speakers_named(project, (transcript.speaker for transcript in matched))
    for transcript in matched:
        changes: dict[str, object] = {"gold": transcript.text}
        if transcript.speaker:
            changes["speaker"] = speakers[transcript.speaker]
        Clip.objects.filter(pk=clips[transcript.clip].pk).update(**changes)
    corpus_changed.send(Project, project=project)
    return [transcript.clip for transcript in transcripts if transcript.clip not in clips]


@transaction.atomic
def set_gold(clip: Clip, text: str | None) -> None:
    clip.gold = text
    clip.save(update_fields=["gold"])
    corpus_changed.send(Project, project=clip.project)
