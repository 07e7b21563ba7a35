"""A project's budget cap. It is held against the most that could come to be owed."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal

from django.db import transaction
from django.db.models import F, Sum

from crowdscribe.apps.accounts.currencies import format_money
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.hits.models import Batch, Hit, WorkSettings
from crowdscribe.errors import InputError


def committed(project: Project) -> Decimal:
    """What is earned, what the batches may still buy, and what Prolific has been told to charge."""
    closed = Hit.objects.filter(batch__project=project, batch__state=Batch.State.CLOSED)
    bought = dict(closed.values_list("batch").annotate(Sum("wanted")))
    studies = project.studies.aggregate(cents=Sum("committed_cents", default=0))
    bonuses = project.bonus_payments.filter(state__in=["confirmed", "sent", "paid"])
    fees = bonuses.aggregate(cents=Sum(F("total_cents") - F("cents"), default=0))
    at_prolific = Decimal(studies["cents"] + fees["cents"]) / 100
    total = Decimal(WorkSettings.of(project).extra_pay) + at_prolific
    for batch in project.batches.filter(imported=False):
        answers = bought.get(
            batch.pk, 0 if batch.state == Batch.State.CLOSED else batch.answer_budget
        )
        total += batch.reward * (answers + batch.check_budget)
    return total


@contextmanager
def within_cap(project: Project) -> Iterator[None]:
    """A transaction that is undone if what it spends passes the cap."""
    with transaction.atomic():
        Project.objects.select_for_update(no_key=True).get(pk=project.pk)  # One spender at a time.
        cap = WorkSettings.of(project).budget_cap
        before = Decimal(0) if cap is None else committed(project)
        yield
        if cap is not None and (after := committed(project)) > max(cap, before):
            cost, limit = (format_money(amount, project.currency) for amount in (after, cap))
            raise InputError(
                f"That could bring the project's cost to {cost}, past its cap of "
                f"{limit}. Raise the cap in the settings, or close a batch."
            )
