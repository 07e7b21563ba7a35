"""Stored answers, in the shape that the fusion methods take."""

from collections.abc import Iterator

from django.db.models import QuerySet

from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.hits.models import COUNTED, Assignment
from crowdscribe.formats.answer import Answer

RESPONSE_FIELDS = ["noise", "difficulty", "confidence", "work_seconds", "approval_rate", "text"]


def counted(project: Project) -> QuerySet[Assignment]:
    """The answers that go into a consensus."""
    return Assignment.objects.filter(clip__project=project, status__in=COUNTED, hit__isnull=False)


def clips_in_hand(user: User) -> list[int]:
    """A requester who also transcribes must not read the answers to these."""
    claims = Assignment.objects.filter(status=Assignment.Status.CLAIMED, transcriber__user=user)
    return list(claims.values_list("clip", flat=True))


def as_answers(assignments: QuerySet[Assignment]) -> Iterator[Answer]:
    rows = assignments.order_by("clip", "pk").values_list(
        "clip__name", "transcriber__name", "clip__speaker__name", "language", *RESPONSE_FIELDS
    )
    for clip, worker, speaker, language, *response in rows.iterator():
        yield Answer(
            clip=clip,
            worker=worker,
            speaker=speaker,
            language=language or None,
            **dict(zip(RESPONSE_FIELDS, response, strict=True)),
        )
