"""What is left of people's turns at a clip that is deleted."""

from django.db.models import QuerySet

from crowdscribe.apps.hits.models import Assignment, Withdrawal


def record(assignments: QuerySet[Assignment]) -> None:
    """To be called once those that will be paid are approved, and before they are deleted."""
    turns = assignments.filter(batch__imported=False).values_list(
        "pk", "transcriber", "visit", "purpose", "status", "submitted_at"
    )
    Withdrawal.objects.bulk_create(
        (
            Withdrawal(
                turn=pk,
                transcriber_id=transcriber,
                visit_id=visit,
                paid=status == Assignment.Status.APPROVED,
                answered=purpose != Assignment.Purpose.ENTRY
                and (status == Assignment.Status.APPROVED or submitted_at is not None),
            )
            for pk, transcriber, visit, purpose, status, submitted_at in turns
        ),
        batch_size=2000,
    )
