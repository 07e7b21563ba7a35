"""Stored answers, in the shape that the fusion methods take."""

from collections.abc import Iterator

from django.db.models import Q, QuerySet

from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.hits.care import cares
from crowdscribe.apps.hits.models import COUNTED, Assignment
from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.reviewing.sheets import Sheet

RESPONSE_FIELDS = ["noise", "difficulty", "confidence", "work_seconds", "approval_rate", "text"]
BLIND = Q(sheet__isnull=True)  # The others began as the draft, and are no independent votes.


def counted(project: Project) -> QuerySet[Assignment]:
    """The answers that go into a consensus."""
    return Assignment.objects.filter(clip__project=project, status__in=COUNTED, hit__isnull=False)


def clips_in_hand(user: User) -> list[int]:
    """A requester who also transcribes must not read the drafts of these, or their answers."""
    claims = Assignment.objects.filter(status=Assignment.Status.CLAIMED, transcriber__user=user)
    return list(claims.values_list("clip", flat=True))


def as_answers(assignments: QuerySet[Assignment]) -> Iterator[Answer]:
    care = cares(assignments.exclude(BLIND).values_list("transcriber", flat=True))
    names = ["clip__name", "transcriber__name", "clip__speaker__name"]
    rows = assignments.order_by("clip", "pk").values_list(
        *names, "language", "transcriber", "sheet", *RESPONSE_FIELDS
    )
    for clip, worker, speaker, language, person, sheet, *response in rows.iterator():
        yield Answer(
            clip=clip,
            worker=worker,
            speaker=speaker,
            language=language or None,
            review=care[person].review(Sheet.from_json(sheet).heard) if sheet else None,
            **dict(zip(RESPONSE_FIELDS, response, strict=True)),
        )
