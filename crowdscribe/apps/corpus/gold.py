"""Trusted transcripts."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from django.db import transaction

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.corpus.signals import corpus_changed, gold_stored
from crowdscribe.apps.corpus.speakers import speakers_named
from crowdscribe.errors import InputError
from crowdscribe.formats.clip_names import path_parts, same_clips
from crowdscribe.formats.transcript_table import Transcript


@transaction.atomic
def add_gold(project: Project, transcripts: Sequence[Transcript], file_name: str) -> list[str]:
    """Give these clips their gold, and speakers where named. Returns those that it lacks."""
    clips = dict(project.clips.values_list("name", "pk"))
    matched, unknown = match_gold(transcripts, clips, file_name)
    speakers = speakers_named(project, (transcript.speaker for transcript in matched))
    for transcript in matched:
        changes: dict[str, object] = {"gold": transcript.text}
        if transcript.speaker:
            changes["speaker"] = speakers[transcript.speaker]
        Clip.objects.filter(pk=clips[transcript.clip]).update(**changes)
    for group in in_groups([clips[transcript.clip] for transcript in matched]):
        gold_stored.send(Clip, project=project, clip_ids=group)
    corpus_changed.send(Project, project=project)
    return unknown


def match_gold(
    transcripts: Sequence[Transcript], clips: Collection[str], file_name: str
) -> tuple[list[Transcript], list[str]]:
    """Those that are of these clips, each under its clip's own name, and the names of the rest."""
    same = same_clips((one.clip for one in transcripts), clips)
    renamed = [replace(one, clip=same.get(one.clip, one.clip)) for one in transcripts]
    if not (matched := [one for one in renamed if one.clip in clips]):
        stems = Counter(path_parts(clip)[-1] for clip in clips)
        if shared := [one.clip for one in transcripts if stems[path_parts(one.clip)[-1]] > 1]:
            raise InputError(f"{file_name}: {shared[0]!r} fits several clips; give its whole name")
        raise InputError(f"{file_name}: none of its clips is in the project")
    return matched, [one.clip for one in renamed if one.clip not in clips]


@transaction.atomic
def set_gold(clip: Clip, text: str | None) -> None:
    clip.gold = text
    clip.save(update_fields=["gold"])
    corpus_changed.send(Project, project=clip.project)
