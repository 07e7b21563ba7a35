"""The rules of work: claim a clip, submit or amend an answer, skip, lose a claim to the clock."""

from dataclasses import asdict, dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from crowdscribe.apps.common.prepared import Argument, Prepared, PreparedObjects, PreparedUpdate
from crowdscribe.apps.hits.batches.qualifications import mark_entry_test
from crowdscribe.apps.hits.batches.scatter import is_scattered
from crowdscribe.apps.hits.models import Assignment, Report, Transcriber, Visit, Withdrawal
from crowdscribe.apps.hits.signals import answer_stored
from crowdscribe.apps.hits.work import places
from crowdscribe.apps.hits.work.offers import offers
from crowdscribe.apps.hits.work.sheets import new_sheet
from crowdscribe.errors import InputError
from crowdscribe.fusion.reviewing.doubts import Kind

Purpose, Status = Assignment.Purpose, Assignment.Status

_CLAIMS = Assignment.objects.filter(status=Status.CLAIMED)
_START = PreparedUpdate(
    _CLAIMS.filter(pk=Argument("pk"), claimed_at=None), "claimed_at", "expires_at"
)
_HELD = PreparedObjects(_CLAIMS.filter(transcriber=Argument("person")), "batch")
_LOCK_HELD = PreparedObjects(_CLAIMS.filter(transcriber=Argument("person")).select_for_update())
_STANDING = ["blocked", "rejections", "passed_entry_test"]
_LOCK_STANDING = Prepared(
    Transcriber.objects.filter(pk=Argument("pk"))
    .select_for_update(no_key=True)
    .values_list(*_STANDING)
)
_STATE = ["status", "claimed_at", "work_seconds", "draft"]
_STATE += ["text", "reply", "sent_digest", "listened", "pasted", "flags", "suspicion"]
_LOCK_STATE = Prepared(
    Assignment.objects.filter(pk=Argument("pk")).select_for_update().values_list(*_STATE)
)
_ANSWERED_IN_VISIT = Prepared(
    Assignment.objects.filter(visit=Argument("visit"), submitted_at__isnull=False)
    .exclude(purpose=Purpose.ENTRY)
    .values_list("pk")
    .union(
        Withdrawal.objects.filter(visit=Argument("visit"), answered=True).values_list("pk"),
        all=True,
    )
)


@dataclass(frozen=True)
class Response:
    """None is a question that the batch does not ask. To a sheet, the text is the reply."""

    text: str
    noise: bool | None = None
    difficulty: int | None = None
    confidence: int | None = None
    language: str = ""
    listened: float | None = None
    pasted: bool = False


def clips_left(visit: Visit) -> int:
    if visit.outcome:
        return 0
    done = len(_ANSWERED_IN_VISIT(visit=visit.pk))
    return max(visit.link.clips_per_visit - done, 0)


def claim(transcriber: Transcriber, visit: Visit | None = None) -> Assignment | None:
    """The assignment that the transcriber holds, or else a new one. None if there is no work."""
    if assignment := resume(transcriber, visit) or _claim(transcriber, visit):
        return assignment
    return _claim(transcriber, visit) if expire_claims() else None


def resume(transcriber: Transcriber, visit: Visit | None) -> Assignment | None:
    """The assignment that they hold, with its clock running. It takes no place, and so no lock."""
    while held := _live(_HELD(person=transcriber.pk), transcriber, visit):
        assignment = next((one for one in held if one.claimed_at), held[0])
        if assignment.claimed_at:
            return assignment
        _start_clock(assignment)
        # It may have been started in another tab since it was read, or released.
        clock = {"claimed_at": assignment.claimed_at, "expires_at": assignment.expires_at}
        if _START(pk=assignment.pk, **clock):
            return assignment
    return None


@transaction.atomic
def _claim(transcriber: Transcriber, visit: Visit | None) -> Assignment | None:
    if _lock_and_list_claims(transcriber, visit):
        return resume(transcriber, visit)
    return None if visit and not clips_left(visit) else _take_offer(transcriber, visit, True)


@transaction.atomic
def hold_next(current: Assignment) -> Assignment | None:
    """The clip after this one, so that a browser can fetch its sound. Its clock has not started."""
    held = _lock_and_list_claims(current.transcriber, current.visit)
    # What follows an entry test depends on its result.
    if current not in held or not current.claimed_at or current.purpose == Purpose.ENTRY:
        return None
    if others := [one for one in held if one != current]:
        return others[0]
    if current.visit and clips_left(current.visit) < 2:
        return None
    return _take_offer(current.transcriber, current.visit, False)


def _lock_and_list_claims(transcriber: Transcriber, visit: Visit | None) -> list[Assignment]:
    # Two tabs of one person queue here, and so end up with the same assignment.
    _lock_transcriber(transcriber)
    return _live(_LOCK_HELD(person=transcriber.pk), transcriber, visit)


def _live(
    claims: list[Assignment], transcriber: Transcriber, visit: Visit | None
) -> list[Assignment]:
    """Overdue ones are released elsewhere: a transaction that held two HITs could deadlock."""
    # Asked for those of no visit, SQLite would go through every member's assignments.
    live = [one for one in claims if one.visit_id == (visit and visit.pk) and one.seconds_left]
    for one in live:
        one.transcriber = transcriber
    return live


def _lock_transcriber(transcriber: Transcriber) -> None:
    _read_again(transcriber, _STANDING, _LOCK_STANDING)


def _read_again(row: Assignment | Transcriber, fields: list[str], query: Prepared) -> None:
    if not (found := query(pk=row.pk)):
        raise row.DoesNotExist
    vars(row).update(zip(fields, found[0], strict=True))


def _take_offer(transcriber: Transcriber, visit: Visit | None, start: bool) -> Assignment | None:
    for offer, unseen in offers(transcriber):
        if offer.purpose == Purpose.ENTRY and not start:
            break
        earlier = None if unseen else _lock_earlier_turn(offer)
        if earlier and not _may_retake(earlier, offer):
            continue
        # Their saved typing goes with the sheet that they had.
        offer.sheet = earlier.sheet if earlier else new_sheet(offer)
        unlike_the_rest = not offer.sheet and offer.batch.kind != Kind.BLIND
        if (offer.purpose == Purpose.CHECK and unlike_the_rest) or not places.take(offer):
            continue
        offer.visit = visit
        _start_clock(offer)
        if not start:
            offer.claimed_at = None
        if earlier:
            offer.pk = earlier.pk
            offer.draft = earlier.draft if earlier.visit_id == offer.visit_id else None
            offer.work_seconds = _seconds_spent(earlier)
        offer.save(force_update=bool(earlier))
        return offer
    return None


def _lock_earlier_turn(offer: Assignment) -> Assignment | None:
    """Before the HIT, in the order that a late submit of it takes."""
    return offer.transcriber.assignments.select_for_update().filter(clip=offer.clip_id).first()


def _may_retake(earlier: Assignment, offer: Assignment) -> bool:
    """Whoever has seen a draft cannot type its clip blind."""
    return earlier.status == Status.EXPIRED and (
        not earlier.sheet or earlier.hit_id == offer.hit_id
    )


def _seconds_spent(expired: Assignment) -> float | None:
    """Of an earlier claim: until their last typing, and at least the clip, which played."""
    if not (expired.claimed_at and expired.expires_at):
        return expired.work_seconds
    held = (expired.expires_at - expired.claimed_at).total_seconds()
    typed = (expired.draft or {}).get("edited_at", 0) / 1000 - expired.claimed_at.timestamp()
    spent: float = min(max(typed, expired.clip.seconds), max(held, 0))
    return (expired.work_seconds or 0) + spent


def _start_clock(assignment: Assignment) -> None:
    assignment.claimed_at = now = timezone.now()
    assignment.expires_at = now + _time_limit(assignment)


def _time_limit(assignment: Assignment) -> timedelta:
    return timedelta(minutes=assignment.batch.time_limit_minutes)


def expire_claims() -> int:
    return _release(Assignment.objects.filter(expires_at__lte=timezone.now()))


def release_unstarted(assignments: QuerySet[Assignment]) -> None:
    """Give up the clips that are only held as someone's next."""
    _release(assignments.filter(claimed_at=None))


def _release(assignments: QuerySet[Assignment]) -> int:
    claims = assignments.filter(status=Status.CLAIMED)
    found = list(claims.values_list("pk", flat=True))
    for pk in found:
        with transaction.atomic():
            if assignment := claims.select_for_update(of=["self"]).filter(pk=pk).first():
                places.give_back(assignment)
                begun = assignment.claimed_at or assignment.draft or assignment.work_seconds
                # Their browser may have its sound, so it counts towards their share.
                if begun or _is_of_scattered_recording(assignment):
                    Assignment.objects.filter(pk=pk).update(status=Status.EXPIRED)
                else:
                    assignment.delete()
    return len(found)


def _is_of_scattered_recording(assignment: Assignment) -> bool:
    scattered = is_scattered(assignment.batch, assignment.transcriber)
    return scattered and assignment.clip.recording_id is not None


def lock(assignment: Assignment) -> None:
    _read_again(assignment, _STATE, _LOCK_STATE)


@transaction.atomic
def submit(assignment: Assignment, response: Response) -> Assignment:
    """Store the answer. A second submit changes nothing; a late one counts if there is room.

    Either way the assignment then holds the status and the text that are stored.
    """
    if assignment.purpose == Purpose.ENTRY:  # It may be marked, and people are locked first.
        _lock_transcriber(assignment.transcriber)
    lock(assignment)
    if not assignment.open_to_answer:
        return assignment
    late = assignment.status == Status.EXPIRED
    counts = not late or (not assignment.transcriber.blocked and places.take(assignment))
    now = timezone.now()
    before = timedelta(seconds=assignment.work_seconds or 0)  # in a claim that ran out
    # A tab left open overnight was not worked in all night.
    taken = min(before + (now - (assignment.claimed_at or now)), _time_limit(assignment))
    outcome: dict[str, object] = {
        "status": Status.SUBMITTED if counts else Status.SURPLUS,
        "submitted_at": now,
        "work_seconds": taken.total_seconds(),
        "approval_rate": assignment.transcriber.approval_rate,
        "draft": None,
    }
    if sheet := assignment.shown():
        outcome |= sheet.read(response.text)._asdict() | {"reply": response.text}
    if assignment.purpose == Purpose.ENTRY:
        outcome["status"] = Status.TESTED
    elif counts:
        outcome["approve_at"] = now + timedelta(hours=assignment.batch.auto_approve_hours)
    _store(assignment, asdict(response) | outcome)
    if counts:
        places.fill(assignment)
    if assignment.purpose == Purpose.ENTRY:
        mark_entry_test(assignment.transcriber)
    return assignment


@transaction.atomic
def amend(assignment: Assignment, response: Response) -> None:
    lock(assignment)
    if not assignment.undecided:
        raise InputError(_("That answer has been reviewed, so it can no longer be changed."))
    heard = [share for share in (assignment.listened, response.listened) if share is not None]
    conduct = {"listened": max(heard, default=None), "pasted": assignment.pasted or response.pasted}
    values = asdict(response) | conduct
    if sheet := assignment.shown():
        # The planted error is not judged again: the stored text has given it away.
        reading = sheet.read(response.text)
        values |= {"text": reading.text, "overreach": reading.overreach, "reply": response.text}
    _store(assignment, values)
    if assignment.status == Status.SUBMITTED:
        places.announce_change(assignment)


def _store(assignment: Assignment, values: dict[str, object]) -> None:
    values |= {"sent_digest": ""}
    for field, value in values.items():
        setattr(assignment, field, value)
    assignment.save(update_fields=values)
    answer_stored.send(Assignment, assignment=assignment)


@transaction.atomic
def skip(assignment: Assignment, report: Report | None = None) -> None:
    """Give the clip up for good, perhaps saying what is wrong with it."""
    lock(assignment)
    if assignment.purpose == Purpose.ENTRY:
        raise InputError(_("A clip of the entry test cannot be skipped."))
    if assignment.open_to_answer:
        if assignment.status == Status.CLAIMED:
            places.give_back(assignment)
        Assignment.objects.filter(pk=assignment.pk).update(status=Status.SKIPPED, draft=None)
        if report:
            report.assignment = assignment
            report.save()
