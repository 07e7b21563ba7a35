"""Files that tell the requester whom to pay. No work is in two of them."""

from collections.abc import Iterator

from django.db import transaction
from django.db.models import Sum

from crowdscribe.accounts import audit
from crowdscribe.accounts.models import Project, User
from crowdscribe.errors import InputError
from crowdscribe.formats.tsv import spreadsheet_lines
from crowdscribe.hits.models import Marketplace
from crowdscribe.review.models import MILLS_PER_CENT, Payout, PayoutLine


@transaction.atomic
def make_payout(project: Project, form: Payout.Form, by: User | None) -> Payout:
    """List what is owed, in whole cents. A fraction of a cent waits for the next payout."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)  # One at a time.
    payout = project.payouts.create(form=form)
    entries = project.ledger.all()
    if form == Payout.Form.PROLIFIC:
        prolific = project.transcribers.filter(marketplace=Marketplace.PROLIFIC)
        entries = entries.filter(transcriber__in=prolific.exclude(external_id=""))
    # Marked first and summed after, so that an approval made meanwhile is in neither.
    entries.filter(payout=None).update(payout=payout)
    earned = entries.exclude(payout=None).values_list("transcriber").annotate(Sum("mills"))
    listed = PayoutLine.objects.filter(payout__project=project).values_list("transcriber")
    paid = dict(listed.annotate(Sum("cents")))
    lines = [
        PayoutLine(payout=payout, transcriber_id=pk, cents=cents)
        for pk, mills in earned
        if (cents := mills // MILLS_PER_CENT - paid.get(pk, 0)) > 0
    ]
    if not lines:
        raise InputError("None of these people is owed a cent that an earlier payout lacks.")
    PayoutLine.objects.bulk_create(lines)
    total = sum(line.amount for line in lines)
    audit.record(project, by, "made a payout", f"{payout}: ${total} to {len(lines)}")
    return payout


def payout_file(payout: Payout) -> Iterator[str]:
    lines = payout.lines.select_related("transcriber").order_by("transcriber__name")
    if payout.form == Payout.Form.PROLIFIC:
        return (f"{line.transcriber.external_id},{line.amount}\n" for line in lines)
    rows = (
        [who.name, who.marketplace, who.external_id, line.amount, payout.pk]
        for line in lines
        for who in [line.transcriber]
    )
    return spreadsheet_lines(["worker", "marketplace", "id", "amount", "payout"], rows, "excel")
