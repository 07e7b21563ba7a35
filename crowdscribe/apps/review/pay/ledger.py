"""What people have earned."""

from decimal import ROUND_UP, Decimal

from django.db import transaction
from django.db.models import F

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.currencies import format_money
from crowdscribe.apps.accounts.models import User
from crowdscribe.apps.hits.batches.budget import within_cap
from crowdscribe.apps.hits.models import Assignment, Transcriber, WorkSettings
from crowdscribe.apps.review.anonymity import is_anonymised
from crowdscribe.apps.review.models import Entry, amount_of
from crowdscribe.errors import InputError

MAX_BONUS = Decimal(10_000)


def _mills(amount: Decimal) -> int:
    return int(amount.scaleb(3).to_integral_value(ROUND_UP))


def credit_reward(assignment: Assignment) -> None:
    if not assignment.batch.imported:
        Entry.objects.create(
            project_id=assignment.batch.project_id,
            transcriber_id=assignment.transcriber_id,
            visit_id=assignment.visit_id,
            kind=Entry.Kind.REWARD,
            key=f"answer:{assignment.pk}",
            mills=_mills(assignment.batch.reward),
        )


@transaction.atomic
def credit_time(
    transcriber: Transcriber, key: str, seconds: float, hourly_rate: Decimal, note: str
) -> None:
    """Pay by the hour, once for each key. The work is done, so the cap cannot refuse it."""
    mills = _mills(hourly_rate * round(seconds) / 3600)
    _credit_extra(transcriber, Entry.Kind.TIME, key, mills, note, seconds)


def give_bonus(
    transcriber: Transcriber, amount: Decimal, reason: str, key: str, by: User | None
) -> None:
    """A second bonus with the same key is taken for a repeat of the first."""
    project = transcriber.project
    if not 0 < amount <= MAX_BONUS:
        most = format_money(MAX_BONUS, project.currency)
        raise InputError(f"A bonus is more than nothing, and at most {most}.")
    with within_cap(project):
        require_payee(transcriber.pk)
        if _credit_extra(transcriber, Entry.Kind.BONUS, key, _mills(amount), reason, 0):
            detail = f"Transcriber {transcriber.pk}: {format_money(amount, project.currency)}"
            audit.record(project, by, "gave a bonus", detail)


def require_payee(transcriber_id: int) -> None:
    if is_anonymised(transcriber_id):
        raise InputError("This person has been anonymised, so a payout could not say whom to pay.")


def _credit_extra(
    transcriber: Transcriber, kind: str, key: str, mills: int, note: str, seconds: float
) -> bool:
    project = transcriber.project
    _, new = project.ledger.get_or_create(
        key=f"{kind}:{transcriber.pk}:{key}",
        defaults={
            "transcriber": transcriber,
            "kind": kind,
            "mills": mills,
            "note": note[:500],
            "seconds": seconds,
        },
    )
    if new:
        settings, _ = WorkSettings.objects.get_or_create(project=project)
        WorkSettings.objects.filter(pk=settings.pk).update(
            extra_pay=F("extra_pay") + amount_of(mills)
        )
    return new
