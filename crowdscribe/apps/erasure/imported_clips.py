"""Deleting imported clips, which have no recording to go with."""

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Left

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.erasure.recordings import delete_clips
from crowdscribe.apps.erasure.tasks import delete_audio


def starting_with(project: Project, start: str) -> QuerySet[Clip]:
    clips = project.clips.filter(recording=None)
    if not start:
        return clips
    # `startswith` ignores case on SQLite.
    return clips.alias(head=Left("name", len(start))).filter(head=start)


@transaction.atomic
def delete(project: Project, clips: QuerySet[Clip], by: User | None, *, experiments: bool) -> int:
    """Returns how many there were."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    count = clips.count()
    if count:
        what = clips.get().name if count == 1 else f"{count:,} clips"
        sounds = list(clips.exclude(audio="").values_list("audio", flat=True))
        delete_clips(project, clips, "those chosen", experiments=experiments)
        if sounds:
            delete_audio(original="", sounds=sounds).enqueue(project)
        project.batches.filter(imported=True, hits=None).delete()
        audit.record(project, by, "deleted imported clips", what)
    return count
