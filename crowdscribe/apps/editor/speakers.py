"""Changing who speaks a clip."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction

from crowdscribe.apps.accounts.models import User
from crowdscribe.apps.corpus.models import Recording
from crowdscribe.apps.corpus.speakers import give_clips_to
from crowdscribe.apps.editor.changes import CHANGED_MEANWHILE, locked_clips, record_sitting
from crowdscribe.apps.editor.lines import Line, lines_of
from crowdscribe.errors import InputError


class NewSpeaker(NamedTuple):
    clip_id: int
    was: str | None
    name: str | None


@transaction.atomic
def change_speakers(recording: Recording, changes: Sequence[NewSpeaker], by: User) -> list[Line]:
    by_clip = {one.clip_id: one for one in changes}
    for clip in (clips := locked_clips(recording.project, by_clip, by)):
        change = by_clip[clip.pk]
        if clip.recording_id != recording.pk:
            raise InputError(f"{clip} is not part of {recording}.")
        if clip.replaced or (clip.speaker and clip.speaker.name) not in (change.was, change.name):
            raise InputError(CHANGED_MEANWHILE)
    for name in {one.name for one in changes}:
        own = recording.clips.filter(pk__in=[one.clip_id for one in changes if one.name == name])
        give_clips_to(own, " ".join((name or "").split()) or None)
    record_sitting(clips[0], by)
    return lines_of(recording.clips.filter(pk__in=by_clip))
