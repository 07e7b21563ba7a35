"""What every change in the editor goes through: locks, refusals and the audit trail."""

from collections.abc import Collection
from datetime import timedelta

from django.http import Http404
from django.utils import timezone

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.hits.counted_answers import clips_in_hand
from crowdscribe.errors import InputError

CHANGED_MEANWHILE = "Someone else has just changed this clip, so nothing was done. Look again."
A_SITTING = timedelta(hours=1)


def locked_clips(project: Project, ids: Collection[int], by: User) -> list[Clip]:
    """In the order of their times. Fusion takes the same locks."""
    if set(ids).intersection(clips_in_hand(by)):
        raise InputError("You are transcribing this clip. Finish your answer first.")
    rows = project.clips.order_by("pk").select_for_update(no_key=True)
    clips = [clip for group in in_groups(sorted(set(ids))) for clip in rows.filter(pk__in=group)]
    if len(clips) < len(set(ids)):
        raise Http404
    return sorted(clips, key=lambda clip: (clip.start, clip.pk))


def record_sitting(clip: Clip, by: User) -> None:
    """One entry stands for an hour's typing."""
    entry = {"action": "edited a transcript", "detail": str(clip.recording or clip)}
    recent = clip.project.audit_entries.filter(at__gt=timezone.now() - A_SITTING)
    if not recent.filter(actor=by.username, **entry).exists():
        audit.record(clip.project, by, **entry)
