"""The rules of work: claim a HIT, submit an answer, lose a claim to the clock."""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from itertools import count

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from crowdscribe.accounts.models import Project, User
from crowdscribe.hits.models import Assignment, Hit, Transcriber
from crowdscribe.hits.signals import hit_finished

Status = Assignment.Status


@dataclass(frozen=True)
class Response:
    text: str
    noise: bool
    difficulty: int
    confidence: int
    language: str


@transaction.atomic
def enrol(project: Project, user: User, native_language: str, experienced: bool) -> Transcriber:
    """Make the user a transcriber, under a name that no imported worker has."""
    names = (user.username if number == 1 else f"{user.username}-{number}" for number in count(1))
    name = next(name for name in names if not project.transcribers.filter(name=name).exists())
    profile = {"name": name, "native_language": native_language, "experienced": experienced}
    return project.transcribers.get_or_create(user=user, defaults=profile)[0]


def hits_for(transcriber: Transcriber) -> QuerySet[Hit]:
    """The HITs with a free place whose clip this transcriber has not answered."""
    answered = transcriber.assignments.filter(clip=OuterRef("clip")).exclude(status=Status.EXPIRED)
    return Hit.objects.filter(
        ~Exists(answered), batch__project=transcriber.project_id, places__gt=0
    )


def claim(transcriber: Transcriber) -> Assignment | None:
    """The assignment that the transcriber holds, or else a new one. None if there is no work."""
    expire_claims()
    with transaction.atomic():
        # Two tabs of one person queue here, and so end up with the same assignment.
        Transcriber.objects.select_for_update().get(pk=transcriber.pk)
        if held := transcriber.assignments.filter(status=Status.CLAIMED).first():
            return held
        seen = Exists(transcriber.assignments.filter(clip=OuterRef("clip")))
        available = hits_for(transcriber).select_related("batch").order_by("batch", "pk")
        # A clip that they let expire comes back last: a small team could otherwise never finish.
        while hit := available.filter(~seen).first() or available.first():
            if _take_place(hit.pk):
                return _assign(hit, transcriber)
    return None


def _take_place(hit_id: int) -> bool:
    # One conditional UPDATE: of those who saw the last place free, only one changes the row.
    return bool(Hit.objects.filter(pk=hit_id, places__gt=0).update(places=F("places") - 1))


def _assign(hit: Hit, transcriber: Transcriber) -> Assignment:
    now = timezone.now()
    terms = {
        "hit": hit,
        "status": Status.CLAIMED,
        "claimed_at": now,
        "expires_at": now + timedelta(minutes=hit.batch.time_limit_minutes),
    }
    return transcriber.assignments.update_or_create(clip_id=hit.clip_id, defaults=terms)[0]


def expire_claims() -> None:
    overdue = Assignment.objects.filter(status=Status.CLAIMED, expires_at__lte=timezone.now())
    for pk, hit_id in list(overdue.values_list("pk", "hit")):
        with transaction.atomic():
            if overdue.filter(pk=pk).update(status=Status.EXPIRED):
                Hit.objects.filter(pk=hit_id).update(places=F("places") + 1)


@transaction.atomic
def submit(assignment: Assignment, response: Response) -> Assignment:
    """Store the answer. A second submit changes nothing; a late one counts if there is room."""
    assignment = Assignment.objects.select_for_update().get(pk=assignment.pk)
    if assignment.status not in (Status.CLAIMED, Status.EXPIRED):
        return assignment
    counts = assignment.status == Status.CLAIMED or _take_place(assignment.hit_id)
    _record(assignment, response, Status.SUBMITTED if counts else Status.SURPLUS, timezone.now())
    if counts:
        Hit.objects.filter(pk=assignment.hit_id).update(answered=F("answered") + 1)
        hit = Hit.objects.select_related("batch__project").get(pk=assignment.hit_id)
        if hit.answered == hit.wanted:
            hit_finished.send(Hit, hit=hit)
    return assignment


def _record(assignment: Assignment, response: Response, status: str, now: datetime) -> None:
    for field, value in asdict(response).items():
        setattr(assignment, field, value)
    assignment.status = status
    assignment.submitted_at = now
    assignment.work_seconds = (now - (assignment.claimed_at or now)).total_seconds()
    assignment.save()
