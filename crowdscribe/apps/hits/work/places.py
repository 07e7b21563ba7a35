"""The counters that keep a HIT, and a batch's hidden gold, from getting too many answers."""

from django.db.models import F, QuerySet

from crowdscribe.apps.common.prepared import Argument, Prepared, PreparedUpdate
from crowdscribe.apps.hits.models import Assignment, Batch, Hit
from crowdscribe.apps.hits.signals import answers_changed

Purpose = Assignment.Purpose

_HIT = Hit.objects.filter(pk=Argument("hit"))
_TAKE = PreparedUpdate(_HIT.filter(places__gt=0), places=F("places") - 1)
_FILL = PreparedUpdate(_HIT, answered=F("answered") + 1)
_FINISHED = Prepared(_HIT.filter(answered=F("wanted")).values_list("pk"))


def take(assignment: Assignment) -> bool:
    # One conditional UPDATE: of those who saw the last place free, only one changes the row.
    if assignment.purpose == Purpose.WORK:
        return bool(_TAKE(hit=assignment.hit_id))
    if assignment.purpose == Purpose.CHECK:
        batch = _batch_of(assignment).filter(checks_taken__lt=F("check_budget"))
        return bool(batch.update(checks_taken=F("checks_taken") + 1))
    return True


def give_back(assignment: Assignment) -> None:
    if assignment.purpose == Purpose.WORK:
        hit = _hit_of(assignment)
        reopens = not assignment.batch.imported
        if not (reopens and hit.filter(closed=False).update(places=F("places") + 1)):
            hit.update(wanted=F("wanted") - 1)
            _announce_if_finished(assignment)
    elif assignment.purpose == Purpose.CHECK:
        batch = _batch_of(assignment)
        batch.update(checks_taken=F("checks_taken") - 1)
        batch.filter(state=Batch.State.CLOSED).update(check_budget=F("checks_taken"))


def add_one(assignment: Assignment) -> None:
    """Make a place for an answer that found none, and take it."""
    if assignment.purpose == Purpose.WORK:
        _batch_of(assignment).update(answer_budget=F("answer_budget") + 1)
        _hit_of(assignment).update(wanted=F("wanted") + 1)
    else:
        _batch_of(assignment).update(
            check_budget=F("check_budget") + 1, checks_taken=F("checks_taken") + 1
        )


def fill(assignment: Assignment) -> None:
    """Count the answer that now fills the assignment's place."""
    if assignment.purpose == Purpose.WORK:
        _FILL(hit=assignment.hit_id)
        _announce_if_finished(assignment)


def empty(assignment: Assignment) -> None:
    """Stop counting the assignment's answer, and offer its place again."""
    if assignment.purpose == Purpose.WORK:
        _hit_of(assignment).update(answered=F("answered") - 1)
    give_back(assignment)
    announce_change(assignment)


def announce_change(assignment: Assignment) -> None:
    if assignment.purpose == Purpose.WORK:
        answers_changed.send(Hit, hit_id=assignment.hit_id, project=assignment.batch.project)


def _announce_if_finished(assignment: Assignment) -> None:
    if _FINISHED(hit=assignment.hit_id or 0):
        announce_change(assignment)


def _hit_of(assignment: Assignment) -> QuerySet[Hit]:
    return Hit.objects.filter(pk=assignment.hit_id or 0)


def _batch_of(assignment: Assignment) -> QuerySet[Batch]:
    return Batch.objects.filter(pk=assignment.batch_id)
