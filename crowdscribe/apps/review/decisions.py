"""Approving and rejecting answers, hearing appeals, and blocking people."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Greatest
from django.utils import timezone
from django.utils.translation import gettext as _

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.models import User
from crowdscribe.apps.hits.batches.budget import within_cap
from crowdscribe.apps.hits.models import Assignment, Transcriber
from crowdscribe.apps.hits.work import places
from crowdscribe.apps.hits.work.assignments import release_unstarted
from crowdscribe.apps.privacy.notes import hidden_note
from crowdscribe.apps.review.anonymity import is_anonymised
from crowdscribe.apps.review.models import Appeal
from crowdscribe.apps.review.pay.ledger import credit_reward, require_payee
from crowdscribe.errors import InputError

Status = Assignment.Status
Decision = Callable[[int, str, User | None], bool]

MAX_REASON = 2000
APPROVALS_PER_SWEEP = 200


def _locked(pk: int) -> Assignment:
    # The person before their answer, which is the order that a claim takes.
    whose = Assignment.objects.values_list("transcriber", flat=True).get(pk=pk)
    Transcriber.objects.select_for_update(no_key=True).values("pk").get(pk=whose)
    rows = Assignment.objects.select_for_update(of=["self"])
    return rows.select_related("batch__project", "clip").get(pk=pk)


@transaction.atomic
def approve(pk: int, reason: str = "", by: User | None = None) -> bool:
    """Approve for good, a late answer too. False if it has been decided already."""
    assignment = _locked(pk)
    if assignment.undecided:
        _accept(assignment, reason, by, "approved an answer")
    return assignment.undecided


@transaction.atomic
def reverse(pk: int, reason: str = "", by: User | None = None) -> bool:
    """Approve a rejected answer. It is apart from `approve`, which a stale page may send."""
    assignment = _locked(pk)
    if assignment.refused:
        _accept(assignment, reason, by, "reversed a rejection")
    return assignment.refused


def _accept(assignment: Assignment, reason: str, by: User | None, action: str) -> None:
    was = assignment.status
    if was != Status.SUBMITTED and assignment.batch.reward:
        require_payee(assignment.transcriber_id)
    if was != Status.SUBMITTED:
        if not places.take(assignment):
            with within_cap(assignment.batch.project):
                places.add_one(assignment)
        places.fill(assignment)
        places.announce_change(assignment)
        _close_appeal(assignment, reason)
    Transcriber.objects.filter(pk=assignment.transcriber_id).update(
        approvals=F("approvals") + 1,
        # A rejection that came in a table was never counted.
        rejections=Greatest(F("rejections") - int(was == Status.REJECTED), 0),
    )
    credit_reward(assignment)
    _decide(assignment, Status.APPROVED, reason, by, action)


@transaction.atomic
def reject(pk: int, reason: str, by: User | None = None) -> bool:
    """The answer leaves the consensus and its HIT reopens. A late one is only declined."""
    if not reason.strip():
        raise InputError("Give a reason: the transcriber sees it.")
    assignment = _locked(pk)
    if assignment.status == Status.SURPLUS:
        _decide(assignment, Status.DECLINED, reason, by, "declined a late answer")
    elif assignment.status == Status.SUBMITTED:
        Transcriber.objects.filter(pk=assignment.transcriber_id).update(
            rejections=F("rejections") + 1
        )
        places.empty(assignment)
        _decide(assignment, Status.REJECTED, reason, by, "rejected an answer")
    else:
        return False
    return True


def _decide(assignment: Assignment, status: str, reason: str, by: User | None, action: str) -> None:
    if len(reason) > MAX_REASON:
        raise InputError(f"A reason may have at most {MAX_REASON:,} characters.")
    Assignment.objects.filter(pk=assignment.pk).update(
        status=status,
        reason=hidden_note(assignment.batch.project, reason),
        decided_at=timezone.now(),
        approve_at=None,
    )
    detail = f"Answer {assignment.pk}, to {assignment.clip}. {reason}".strip()
    audit.record(assignment.batch.project, by, action, detail)


def version_of(assignment: Assignment) -> str:
    """Changes when the answer is amended."""
    return hashlib.sha256(assignment.text.encode()).hexdigest()[:16]


class Amended(InputError):
    """These answers were not decided, since they are no longer what the requester saw."""

    def __init__(self, answers: list[Assignment], others: int) -> None:
        self.pks = [answer.pk for answer in answers]
        names = ", ".join(f"{answer.transcriber} on {answer.clip}" for answer in answers[:5])
        if len(answers) == 1:
            told = f"This answer has changed since it was shown, and was not decided: {names}."
        else:
            told = f"{len(answers)} answers have changed since they were shown, and were not "
            told += f"decided: {names}{' and others' * (len(answers) > 5)}."
        rest = " The other one was." if others == 1 else f" The other {others} were."
        super().__init__(told + rest * bool(others))


def decide_each(
    decision: Decision,
    pks: Iterable[int],
    reason: str,
    by: User | None,
    versions: Mapping[int, str] | None = None,
) -> int:
    """One short transaction each, so that submits go on. Returns how many it changed.

    `versions` are those that were shown. Any answer amended since is left, and raised at the end.
    """
    changed, amended = 0, []
    for pk in pks:
        with suppress(Assignment.DoesNotExist), transaction.atomic():  # Its recording may be gone.
            seen = versions.get(pk) if versions else None
            if seen and version_of(now := _locked(pk)) != seen and now.status != Status.APPROVED:
                amended.append(now)
            else:
                changed += decision(pk, reason, by)
    if amended:
        raise Amended(amended, changed)
    return changed


def approve_overdue() -> None:
    overdue = Assignment.objects.filter(approve_at__lte=timezone.now())
    for pk in list(overdue.values_list("pk", flat=True)[:APPROVALS_PER_SWEEP]):
        approve_if_waiting(pk, None)


def approve_if_waiting(pk: int, by: User | None, *, unflagged: bool = False) -> None:
    """For a list made earlier: an answer may have been rejected, deleted or amended since."""
    with suppress(Assignment.DoesNotExist), transaction.atomic():
        assignment = _locked(pk)
        if assignment.status == Status.SUBMITTED and not (unflagged and assignment.flags):
            approve(pk, "", by)


def appeal(assignment: Assignment, text: str) -> None:
    if not assignment.refused:
        raise InputError(_("Only a rejected answer can be appealed."))
    if not Appeal.objects.get_or_create(assignment=assignment, defaults={"text": text})[1]:
        raise InputError(_("You have already appealed this decision."))


@transaction.atomic
def uphold_rejection(pk: int, reply: str, by: User | None = None) -> bool:
    """Turn down the answer's appeal. False if it has no open one."""
    if not reply.strip() or len(reply) > MAX_REASON:
        raise InputError(f"Reply in up to {MAX_REASON:,} characters: the transcriber sees it.")
    assignment = _locked(pk)
    if not _close_appeal(assignment, reply):
        return False
    audit.record(assignment.batch.project, by, "turned down an appeal", f"Answer {pk}. {reply}")
    return True


DECISIONS: dict[str, Decision] = {
    "approve": approve,
    "reject": reject,
    "reverse": reverse,
    "uphold": uphold_rejection,
}


def _close_appeal(assignment: Assignment, reply: str) -> int:
    unsettled = Appeal.objects.filter(assignment=assignment, settled_at=None)
    return unsettled.update(
        settled_at=timezone.now(), reply=hidden_note(assignment.batch.project, reply)
    )


def set_blocked(transcriber: Transcriber, blocked: bool, by: User | None) -> None:
    """A blocked person gets no new clip. They can finish the one in hand, and keep their pay."""
    if not blocked and is_anonymised(transcriber.pk):
        raise InputError("This person has been anonymised, and cannot work here again.")
    with transaction.atomic():
        transcriber.blocked = blocked
        transcriber.save(update_fields=["blocked"])
        action = "blocked a transcriber" if blocked else "unblocked a transcriber"
        audit.record(transcriber.project, by, action, f"Transcriber {transcriber.pk}")
    if blocked:
        release_unstarted(transcriber.assignments.all())
