"""One look at a study: it takes the next step at Prolific, and is safe to repeat."""

from datetime import timedelta

from crowdscribe.apps.hits.models import Batch
from crowdscribe.apps.prolific.client import (
    AT_WORK,
    AWAITING_REVIEW,
    TIMED_OUT,
    Cost,
    Prolific,
    Refused,
    Submission,
)
from crowdscribe.apps.prolific.errands import REPLY_AWAITED, SELDOM, SOON, WORD_HOLDS
from crowdscribe.apps.prolific.models import Account, Study
from crowdscribe.apps.prolific.studies.terms import for_prolific

State = Study.State

APPROVALS_PER_LOOK = 20  # The queue's other jobs are waiting.
NOT_MADE = "Prolific's reply was lost, and it lists no such study."
NOT_PUBLISHED = "Prolific's reply was lost, and the study is still a draft. Confirm it again."


class Look:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.more_to_approve = False

    def take(self) -> None:
        study = self.study
        with study.being_seen_to(self._wait):
            if study.state == State.WANTED and self._is_called_off():
                self._end()
                return
            prolific = Account.client_of(study.project)
            if not study.remote_id:
                self._make(prolific)
            if study.remote_id and (study.status or study.state != State.ENDED):
                self._follow(prolific)

    def _wait(self) -> timedelta | None:
        study = self.study
        if study.state in (State.FAILED, State.DRAFT, State.ENDED):
            return None
        if self.more_to_approve:
            return timedelta()
        idle = study.state == State.PUBLISHED and study.status in (AWAITING_REVIEW, "COMPLETED")
        return SELDOM if idle and not study.at_work else SOON

    def _is_called_off(self) -> bool:
        unclosed = self.study.batches.exclude(state=Batch.State.CLOSED)
        return self.study.stopping or not unclosed.exists()

    def _has_work(self) -> bool:
        public = self.study.batches.exclude(audience=Batch.Audience.MEMBERS)
        waiting = public.filter(state=Batch.State.OPEN, hits__places__gt=0)
        return self.study.link.active and waiting.exists()

    def _end(self) -> None:
        if self.study.move(State.ENDED, committed_cents=0, status=""):
            self.study.link.active = False
            self.study.link.save(update_fields=["active"])

    def _make(self, prolific: Prolific) -> None:
        study = self.study
        if found := prolific.find_study(study.internal_name):
            study.keep(remote_id=found.id)
        elif study.state == State.WANTED:
            terms = for_prolific(study)
            study.send_once(
                State.ASKED,
                State.FAILED,
                lambda: study.keep(remote_id=prolific.make_study(terms).id),
            )
        elif study.state == State.ASKED and study.age > REPLY_AWAITED:
            study.move(State.FAILED, note=NOT_MADE)
        if study.state == State.FAILED and not study.remote_id and self._is_called_off():
            self._end()

    def _follow(self, prolific: Prolific) -> None:
        study = self.study
        try:
            study.keep(status=prolific.study(study.remote_id).status)
        except Refused:
            if not (study.status in ("", "UNPUBLISHED") and self._is_called_off()):
                raise
            if prolific.find_study(study.internal_name) is None:  # The draft has been deleted.
                self._end()
            return
        if study.status == "UNPUBLISHED":
            self._see_to_draft(prolific)
        if study.status not in ("", "UNPUBLISHED"):
            if study.state != State.PUBLISHED:
                price = _price(prolific.cost(study.remote_id, projected=True))
                study.move(State.PUBLISHED, committed_cents=sum(price.values()), **price)
            try:
                self._steer(prolific)
            finally:  # A study that cannot be resumed must still pay those who have finished.
                self._approve(prolific, prolific.submissions(study.remote_id))
            study.keep(note="")
            self._end_if_over(prolific)

    def _see_to_draft(self, prolific: Prolific) -> None:
        study = self.study
        if study.state == State.PUBLISHING:
            if study.age <= REPLY_AWAITED:
                return
            study.move(State.DRAFT, committed_cents=0, note=NOT_PUBLISHED)
        if self._is_called_off():
            prolific.delete_draft(study.remote_id)
            self._end()
            return
        cost = prolific.cost(study.remote_id, projected=True)
        try:
            cost.require_currency(study.project.currency)
        except Refused as refusal:
            study.move(State.FAILED, committed_cents=0, note=str(refusal))
            return
        price = _price(cost)
        if study.state != State.CONFIRMED:
            note = study.note if study.state == State.DRAFT else ""
            study.move(State.DRAFT, committed_cents=0, note=note, **price)
        elif doubt := self._why_not_publish(sum(price.values())):
            study.move(State.DRAFT, committed_cents=0, note=doubt, **price)
        else:
            study.send_once(State.PUBLISHING, State.DRAFT, lambda: self._do(prolific, "PUBLISH"))
            study.row.filter(state=State.DRAFT).update(committed_cents=0)

    def _why_not_publish(self, cents: int) -> str | None:
        if cents != self.study.committed_cents:
            return "Prolific's price has changed, so it was not published."
        if self.study.age > WORD_HOLDS:
            return "It could not be published in time. Confirm it again."
        if not self._has_work():
            return "There is no open work for its people, so it was not published."
        return None

    def _do(self, prolific: Prolific, action: str) -> None:
        self.study.keep(status=prolific.transition(self.study.remote_id, action).status)

    def _steer(self, prolific: Prolific) -> None:
        """One that was paused on Prolific, by a person or for its screen-outs, stays paused."""
        study = self.study
        if study.status in ("ACTIVE", "PAUSED") and self._is_called_off():
            self._do(prolific, "STOP")
        elif study.status == "ACTIVE" and not self._has_work():
            study.keep(paused_here=True)
            self._do(prolific, "PAUSE")
        elif study.status == "PAUSED" and study.paused_here and self._has_work():
            self._do(prolific, "START")
        if study.status == "ACTIVE":
            study.keep(paused_here=False)

    def _approve(self, prolific: Prolific, submissions: list[Submission]) -> None:
        study = self.study
        visits = study.link.visits.exclude(outcome="")
        ended = set(visits.values_list("session_id", "transcriber__external_id"))
        waiting = [one for one in submissions if one.status == AWAITING_REVIEW]
        finished = [one for one in submissions if (one.id, one.participant.lower()) in ended]
        earned = [one for one in finished if one.status == AWAITING_REVIEW]
        refused = 0
        for one in earned[:APPROVALS_PER_LOOK]:
            try:
                prolific.approve(one.id)
                one.status = "APPROVED"
            except Refused:  # It must not keep the others from their pay.
                refused += 1
        self.more_to_approve = len(earned) > APPROVALS_PER_LOOK > refused
        study.keep(
            at_work=sum(one.status in AT_WORK for one in submissions),
            approved=sum(one.status == "APPROVED" for one in submissions),
            undecided=len(waiting) - len(earned) + refused,
            # Their places have gone to others, so paying them would pass the agreed price.
            timed_out=sum(one.status == TIMED_OUT for one in finished),
        )

    def _end_if_over(self, prolific: Prolific) -> None:
        study = self.study
        unsettled = study.at_work or study.undecided or self.more_to_approve
        if study.status == "COMPLETED" and not unsettled:
            spent = _price(prolific.cost(study.remote_id, projected=False))
            study.move(State.ENDED, committed_cents=sum(spent.values()), **spent)


def _price(cost: Cost) -> dict[str, int]:
    return {part: getattr(cost.rewards, part).cents for part in ("rewards", "fees", "tax")}
