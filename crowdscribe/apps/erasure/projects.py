"""Deleting a project. It is out of sight at once, and a job then removes its rows and files."""

import secrets
from datetime import timedelta
from decimal import Decimal

from django.db import transaction
from django.utils import timezone

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.currencies import smallest_sum
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.erasure.tasks import delete_remains
from crowdscribe.apps.jobs.models import UNFINISHED, Status
from crowdscribe.apps.prolific.connection import disconnect
from crowdscribe.apps.review.pay.balances import balances
from crowdscribe.errors import InputError

# A job that was running goes on to the end of its step, and may store one more file.
SECOND_LOOK_AFTER = timedelta(minutes=15)


def debt_of(project: Project) -> Decimal:
    """What is in no payout yet, counting answers that await review."""
    due = (balance.owed + balance.pending for balance in balances(project).values())
    return sum((amount for amount in due if amount >= smallest_sum(project.currency)), Decimal(0))


@transaction.atomic
def delete_confirmed(project: Project, by: User | None, *, name: str, settled: bool) -> None:
    """`name` is the project's, typed again. `settled` says that any debt was paid another way."""
    if name.split() != project.name.split():
        raise InputError("That is not the project's name, so nothing was deleted.")
    if not settled and debt_of(project):
        raise InputError("People are still owed money, so nothing was deleted.")
    disconnect(project, by)
    project.jobs.filter(status__in=UNFINISHED).update(
        status=Status.CANCELLED, finished_at=timezone.now()
    )
    for way_in in (project.memberships, project.invitations, project.public_links, project.events):
        way_in.all().delete()
    Project.objects.filter(pk=project.pk).update(deleted=True, slug=_unused_slug(), former_slug="")
    # A job and an audit entry each need a project, and this empty one outlasts the other.
    marker = Project.objects.create(name="A deleted project", slug=_unused_slug(), deleted=True)
    audit.record(marker, by, "deleted a project", project.name)
    delete_remains(project_id=project.pk, look=1).enqueue(marker)
    delete_remains(project_id=project.pk, look=2).enqueue(marker, SECOND_LOOK_AFTER)


def _unused_slug() -> str:
    return f"deleted-{secrets.token_hex(8)}"
