"""What a requester asks of a study. Jobs then do it at Prolific."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.currencies import format_money
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.hits.batches.budget import within_cap
from crowdscribe.apps.hits.models import Batch
from crowdscribe.apps.prolific import connection
from crowdscribe.apps.prolific.models import Account, Study, from_cents
from crowdscribe.apps.prolific.studies.terms import StudyForm
from crowdscribe.errors import InputError

State = Study.State


def require_recruitable(project: Project, batches: Sequence[Batch]) -> None:
    if reason := connection.obstacle(project):
        raise InputError(reason)
    Account.client_of(project)
    for batch in batches:
        if batch.imported or batch.state == Batch.State.CLOSED:
            raise InputError(f"{batch} takes no more answers.")
        if batch.audience == Batch.Audience.MEMBERS:
            raise InputError("Only members may take this batch, so Prolific's people could not.")


@transaction.atomic
def order(form: StudyForm, batches: Sequence[Batch], by: User | None) -> Study:
    """Have a draft made, which costs nothing."""
    project = Project.objects.select_for_update(no_key=True).get(pk=form.project.pk)
    require_recruitable(project, batches)
    if project.studies.filter(batches__in=batches).exclude(state=State.ENDED).exists():
        raise InputError("This batch has a study already. Stop that one first.")
    study = form.study(batches)
    study.link.save()
    study.save()
    study.batches.set(batches)
    audit.record(project, by, "made a Prolific study", f"{study}: {study.places} places")
    return study


def make_again(study: Study) -> None:
    study.move_by_word(study.state == State.FAILED and not study.stopping, State.WANTED)


def publish(study: Study, agreed_cents: int, by: User | None) -> None:
    """`agreed_cents` is the price that they were shown."""
    with within_cap(study.project):
        if not study.batches.filter(state=Batch.State.OPEN).exists():
            raise InputError("Its batch is not open, so people would find no work.")
        as_shown = study.state == State.DRAFT and agreed_cents == study.price_cents > 0
        study.move_by_word(
            as_shown and not study.stopping, State.CONFIRMED, committed_cents=agreed_cents
        )
        price = format_money(from_cents(agreed_cents), study.project.currency)
        audit.record(study.project, by, "published a Prolific study", f"{study}: {price}")


@transaction.atomic
def stop(study: Study, by: User | None) -> None:
    """A draft is deleted. In a published study, those at work can finish."""
    if study.row.filter(stopping=False).update(stopping=True, look_at=timezone.now()):
        audit.record(study.project, by, "stopped a Prolific study", str(study))
    study.refresh_from_db()
