"""Each person's record with drafts. A rejected answer is part of it too."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Count, Q, QuerySet, Sum

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.hits.models import Assignment, Transcriber
from crowdscribe.fusion.reviewing.care import Care

_RECORD = {
    "met": Count("mended"),
    "found": Count("pk", filter=Q(mended=True)),
    "by_luck": Sum("luck", default=0),
    "all_words": Sum("words", default=0),
    "all_overreach": Sum("overreach", default=0),
}


def cares(transcriber_ids: Iterable[int]) -> defaultdict[int, Care]:
    rows = _reviews().filter(transcriber__in=transcriber_ids).values_list("transcriber")
    return defaultdict(Care, {pk: Care(*record) for pk, *record in rows.annotate(**_RECORD)})


def care_of(transcriber: Transcriber) -> Care:
    return cares([transcriber.pk])[transcriber.pk]


def crowd_care(project: Project) -> Care:
    rows = _reviews().filter(transcriber__project=project)
    return Care(*rows.aggregate(**_RECORD).values())


def _reviews() -> QuerySet[Assignment]:
    return Assignment.objects.filter(sheet__isnull=False)
