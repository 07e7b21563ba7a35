"""Anonymising a transcriber. Their answers stay, under a name that says nothing."""

import secrets

from django.db import transaction

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.currencies import format_money, smallest_sum
from crowdscribe.apps.accounts.models import Project, Role, User
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.erasure import copies, mentions
from crowdscribe.apps.erasure.tasks import delete_files
from crowdscribe.apps.events.models import Typist
from crowdscribe.apps.experiments.dataset import read_json, write_json
from crowdscribe.apps.hits.models import Assignment, Transcriber
from crowdscribe.apps.hits.work import places
from crowdscribe.apps.jobs.models import UNFINISHED
from crowdscribe.apps.privacy.notes import forget_erased
from crowdscribe.apps.review import anonymity
from crowdscribe.apps.review.models import Appeal
from crowdscribe.apps.review.pay.balances import balances
from crowdscribe.errors import InputError

OPEN = [Assignment.Status.CLAIMED, Assignment.Status.EXPIRED]


def obstacle(transcriber: Transcriber) -> str | None:
    """Why it cannot be done yet. Afterwards, nobody would know whom to pay or to answer."""
    balance = balances(transcriber.project, transcriber.pk)[transcriber.pk]
    own = transcriber.assignments
    if balance.pending or own.filter(status=Assignment.Status.SURPLUS).exists():
        return "Some of their answers await review. Decide on those first."
    if Appeal.objects.filter(assignment__transcriber=transcriber, settled_at=None).exists():
        return "They have appealed. Answer that first."
    if Typist.objects.filter(transcriber=transcriber, event__ended_at=None).exists():
        return "They are typing for a live event. End it first."
    if balance.owed >= smallest_sum(currency := transcriber.project.currency):
        owed = format_money(balance.owed, currency)
        return f"They are owed {owed}. Make a payout, and pay it, first."
    if transcriber.payout_lines.exclude(payment=None).exclude(payment__state="paid").exists():
        return "A payment to them through Prolific is not settled. See to it under Pay first."
    if transcriber.project.experiments.filter(job__status__in=UNFINISHED).exists():
        return "An experiment is reading their answers. Wait for it, or cancel it."
    return None


@transaction.atomic
def anonymise(transcriber: Transcriber, by: User | None) -> None:
    Project.objects.select_for_update(no_key=True).get(pk=transcriber.project_id)  # No import now.
    transcriber.refresh_from_db(from_queryset=Transcriber.objects.select_for_update(no_key=True))
    if anonymity.is_anonymised(transcriber.pk):
        return
    claims = list(transcriber.assignments.filter(status__in=OPEN).select_for_update())
    if reason := obstacle(transcriber):
        raise InputError(reason)
    project, old, new = transcriber.project, transcriber.name, f"anonymous-{secrets.token_hex(4)}"
    for claim in claims:
        if claim.status == Assignment.Status.CLAIMED:
            places.give_back(claim)
        claim.delete()
    anonymity.remember(transcriber)
    typists = Typist.objects.filter(transcriber=transcriber)
    names = [old, transcriber.external_id, *typists.values_list("name", flat=True)]
    if transcriber.user:
        names.append(transcriber.user.username)
        _part_from_account(project, transcriber.user, new)
    mentions.clear_own_notes(transcriber)
    mentions.rename_mentions(project, names, new)
    transcriber.visits.all().delete()
    typists.update(name=new)
    transcriber.name, transcriber.user, transcriber.blocked = new, None, True
    transcriber.external_id = transcriber.native_language = ""
    transcriber.save()
    forget_erased(project)
    copies.forget_history(project)
    copies.delete_transfers(project)
    _rename_in_consensus(transcriber, old)
    _rename_in_experiments(project, old, new)
    audit.record(project, by, "anonymised a transcriber", f"Transcriber {transcriber.pk}")


def _part_from_account(project: Project, user: User, new: str) -> None:
    """A requester who also typed stays a member, and stays answerable for their decisions."""
    if user.role_in(project) in (None, Role.TRANSCRIBER):
        project.memberships.filter(user=user).delete()
        project.audit_entries.filter(actor=user.username, action="joined").update(actor=new)
        removals = project.audit_entries.filter(detail=f"the transcriber {user.username}")
        removals.update(detail=f"the transcriber {new}")


def _rename_in_consensus(transcriber: Transcriber, old: str) -> None:
    for clips in in_groups(list(transcriber.assignments.values_list("clip", flat=True))):
        rows = Consensus.objects.select_for_update().filter(clip__in=clips)
        for pk, detail in rows.values_list("pk", "detail"):
            workers = [transcriber.name if name == old else name for name in detail["workers"]]
            Consensus.objects.filter(pk=pk).update(detail=detail | {"workers": workers})


def _rename_in_experiments(project: Project, old: str, new: str) -> None:
    for name in set(project.experiments.exclude(data="").values_list("data", flat=True)):
        content = read_json(name)
        own = [answer for answer in content["answers"] if answer["worker"] == old]
        for answer in own:
            answer["worker"] = new
        if own:
            project.experiments.filter(data=name).update(data=write_json(project, content))
            delete_files(names=[name]).enqueue(project)
