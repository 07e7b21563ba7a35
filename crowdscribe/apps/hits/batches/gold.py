"""The clips with a known transcript that people are tested on."""

from django.db.models import Exists, OuterRef, QuerySet

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.hits.models import Batch, Hit, Transcriber


def gold_clips(project: Project, *, for_visitors: bool) -> QuerySet[Clip]:
    """Those fit for testing people. One that a HIT still wants would cost it a transcriber."""
    hits = Hit.objects.filter(clip=OuterRef("pk"))
    clips = project.clips.filter(~Exists(hits.filter(places__gt=0)), gold__gt="", withdrawn=False)
    if for_visitors:  # What was launched for members alone does not reach strangers as a test.
        clips = clips.filter(~Exists(hits.filter(batch__audience=Batch.Audience.MEMBERS)))
    return clips.filter(awaits_hiding=False).exclude(audio="").order_by("pk")


def gold_for(transcriber: Transcriber) -> QuerySet[Clip]:
    return gold_clips(transcriber.project, for_visitors=transcriber.user_id is None)
