"""Paying a payout's file through Prolific, which pays twice if it is asked twice."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Sum

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.currencies import format_money
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.hits.recruiting.prolific import is_prolific_id
from crowdscribe.apps.prolific.client import MOST_BONUSES, Later, Prolific, Refused
from crowdscribe.apps.prolific.errands import SOON, WORD_HOLDS
from crowdscribe.apps.prolific.models import Account, from_cents
from crowdscribe.apps.review.models import BonusPayment, Payout
from crowdscribe.errors import InputError

State = BonusPayment.State

WATCHED_FOR = timedelta(hours=1)  # after a lost reply, for a sign that it was paid


@transaction.atomic
def prepare(payout: Payout, study: str) -> list[BonusPayment]:
    """Have Prolific price the lines of a study that are in no payment. This pays nothing."""
    Project.objects.select_for_update(no_key=True).get(pk=payout.project_id)  # One at a time.
    Account.client_of(payout.project)
    if payout.form != Payout.Form.PROLIFIC or not is_prolific_id(study):
        raise InputError("That file names no study on Prolific, so it must be paid by hand.")
    free = payout.lines.filter(study=study, payment=None).exclude(transcriber__external_id="")
    payments = []
    for group in in_groups(list(free.order_by("pk").values_list("pk", flat=True)), MOST_BONUSES):
        payments.append(payout.payments.create(project=payout.project, study=study))
        payout.lines.filter(pk__in=group).update(payment=payments[-1])
    if not payments:
        raise InputError("Everyone in that file is in a payment already.")
    return payments


@transaction.atomic
def confirm(
    payment: BonusPayment, agreed_cents: int, by: User | None, *, checked: bool = False
) -> None:
    """`agreed_cents` is the total that they were shown. `checked` says that it is still owed."""
    if payment.needs_checking and not checked:
        raise InputError("These people may have been paid already. Check on Prolific, and say so.")
    as_shown = payment.state == State.PRICED and agreed_cents == payment.total_cents
    payment.move_by_word(as_shown, State.CONFIRMED)
    _record(payment, by, "paid bonuses through Prolific")


@transaction.atomic
def settle(payment: BonusPayment, *, paid: bool, by: User | None) -> None:
    """A person's word on one whose reply was lost. If unpaid, it is priced and confirmed anew."""
    if payment.in_doubt and not (paid or payment.can_be_called_unpaid):
        raise InputError("Prolific may still be paying it. Look again in some minutes.")
    payment.move_by_word(payment.in_doubt, State.PAID if paid else State.WANTED, seems_paid=False)
    _record(payment, by, f"said that bonuses were {'paid' if paid else 'not paid'}")


@transaction.atomic
def cancel(payment: BonusPayment) -> None:
    """Its lines go back into the payout's file."""
    payment.move_by_word(payment.can_be_cancelled, State.FAILED)
    payment.delete()


def _record(payment: BonusPayment, by: User | None, action: str) -> None:
    total = format_money(from_cents(payment.total_cents), payment.project.currency)
    audit.record(payment.project, by, action, f"{payment}, of {payment.payout}: {total}")


def see_to(payment: BonusPayment) -> None:
    """Take its next step. Only a confirmed payment is ever sent, and once for each confirmation."""

    def next_look() -> timedelta | None:
        watched = payment.state == State.SENT and payment.age < WATCHED_FOR
        return SOON if watched or payment.state in (State.WANTED, State.CONFIRMED) else None

    with payment.being_seen_to(next_look):
        if payment.state == State.WANTED:
            try:
                _price(payment, Account.client_of(payment.project))
            except Refused as refusal:
                payment.move(State.FAILED, note=str(refusal))
        elif payment.state == State.CONFIRMED:
            try:
                _send(payment, Account.client_of(payment.project))
            except Refused as refusal:
                payment.move(State.PRICED, note=str(refusal))
        elif next_look():
            _watch(payment)


def _paid_elsewhere(payment: BonusPayment, prolific: Prolific) -> int:
    """The study's bonuses at Prolific, beyond those of this site's other payments."""
    cost = prolific.cost(payment.study, projected=False)
    others = payment.project.bonus_payments.filter(study=payment.study).exclude(pk=payment.pk)
    ours = others.filter(state__in=[State.SENT, State.PAID]).aggregate(all=Sum("cents", default=0))
    return max(cost.bonuses.rewards.cents - int(ours["all"]), 0)


def _require_currency(payment: BonusPayment, prolific: Prolific) -> None:
    """Of the projected cost, since one that is still nothing may name none."""
    prolific.cost(payment.study, projected=True).require_currency(payment.project.currency)


def _price(payment: BonusPayment, prolific: Prolific) -> None:
    _require_currency(payment, prolific)
    elsewhere = _paid_elsewhere(payment, prolific)
    took_part = {one.participant.lower() for one in prolific.submissions(payment.study)}
    lines = list(payment.lines.values_list("pk", "transcriber__external_id", "cents"))
    # One stranger would have Prolific refuse them all.
    sums = {who: cents for _, who, cents in lines if who.lower() in took_part}
    if not sums:
        raise Refused("Prolific shows none of these people in the study.")
    bonuses, cents = prolific.set_up_bonuses(payment.study, sums), sum(sums.values())
    total = round(bonuses.total_amount)
    # No fee doubles a sum. A mistake of units would multiply it by a hundred.
    if round(bonuses.amount or cents) != cents or not cents <= total <= 2 * cents + len(sums):
        raise Refused("Prolific read other sums than were sent, so nothing was paid.")
    with transaction.atomic():
        sizes = {"cents": cents, "total_cents": total, "elsewhere_cents": elsewhere}
        if payment.move(State.PRICED, remote_id=bonuses.id, **sizes):
            strangers = [pk for pk, who, _ in lines if who not in sums]
            payment.lines.filter(pk__in=strangers).update(payment=None)


def _send(payment: BonusPayment, prolific: Prolific) -> None:
    if payment.age > WORD_HOLDS:
        raise Refused("It could not be sent in time. Confirm it again.")
    _require_currency(payment, prolific)
    elsewhere = _paid_elsewhere(payment, prolific)
    if elsewhere > payment.elsewhere_cents:
        note = "Other bonuses have been paid in this study since it was priced, so it was not sent."
        payment.move(State.PRICED, note=note, elsewhere_cents=elsewhere)
    elif payment.send_once(State.SENT, State.PRICED, lambda: _pay_alone(payment, prolific)):
        payment.keep(state=State.PAID, note="")  # Whatever a person has said meanwhile.


def _pay_alone(payment: BonusPayment, prolific: Prolific) -> None:
    """With two replies lost, the study's total could not say which was paid.

    This one is marked as sent by now, so of two that start together, at least one sees the other.
    """
    sent = payment.project.bonus_payments.filter(study=payment.study, state=State.SENT)
    if other := sent.exclude(pk=payment.pk).first():
        if other.in_doubt:
            raise Refused(f"It was not sent. First say whether {other} was paid.")
        raise Later(f"It is waiting for {other}.")
    prolific.pay_bonuses(payment.remote_id)


def _watch(payment: BonusPayment) -> None:
    """Prolific's total is only a sign, since a person could have paid the same sum there."""
    risen = _paid_elsewhere(payment, Account.client_of(payment.project)) - payment.elsewhere_cents
    payment.keep(seems_paid=risen >= payment.cents, note="")
