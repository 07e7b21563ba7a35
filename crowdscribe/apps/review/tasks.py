from collections.abc import Mapping
from typing import Any

from django.dispatch import receiver

from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.consensus.signals import consensus_saved
from crowdscribe.apps.corpus.signals import speaker_changed
from crowdscribe.apps.hits.models import Assignment, Report
from crowdscribe.apps.hits.signals import answer_stored, joining
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.apps.privacy.notes import hide_terms_in
from crowdscribe.apps.review import anonymity, decisions, flags
from crowdscribe.apps.review.models import Appeal, BonusPayment, Entry
from crowdscribe.apps.review.pay import bonuses
from crowdscribe.fusion.consensus import Consensus

hide_terms_in(Appeal, "assignment__batch__project", "text", "reply")
hide_terms_in(Entry, "project", "note")


@receiver(answer_stored)
def flag_when_stored(assignment: Assignment, **_: Any) -> None:
    flags.flag_at_once(assignment)


@receiver(joining)
def refuse_the_anonymised(project: Project, identity: str, **_: Any) -> None:
    anonymity.refuse_return(project, identity)


@receiver(consensus_saved)
def flag_when_fused(by_clip: Mapping[int, Consensus], **_: Any) -> None:
    flags.flag_against_consensus(by_clip)


@receiver(speaker_changed)
def settle_wrong_speaker(clip_ids: list[int], **_: Any) -> None:
    reports = Report.objects.filter(problem=Report.Problem.WRONG_SPEAKER)
    reports.filter(assignment__clip__in=clip_ids).update(settled=True)


@job_kind("review.approve_many", Queue.LONG)
def approve_many(run: Run, assignment_ids: list[int], user_id: int) -> None:
    by = User.objects.filter(pk=user_id).first()
    for done, pk in enumerate(assignment_ids):
        run.report(done / len(assignment_ids), "Approving")
        decisions.approve_if_waiting(pk, by, unflagged=True)


@job_kind("review.pay_bonuses", Queue.SHORT)
def pay_bonuses(run: Run, payment_id: int) -> None:
    if payment := BonusPayment.objects.filter(pk=payment_id).first():
        bonuses.see_to(payment)


def queue_due_payments() -> None:
    BonusPayment.queue_due(lambda pk: pay_bonuses(payment_id=pk))
