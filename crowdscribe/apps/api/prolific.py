"""Recruiting and paying through Prolific. Jobs do the work, so poll until `state` moves on."""

from functools import partial
from typing import Any, Literal

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status

from crowdscribe.apps.accounts.access import ProjectRequest
from crowdscribe.apps.api.access import REQUESTERS
from crowdscribe.apps.api.form_bodies import Body, body_for, validated
from crowdscribe.apps.api.shapes import Page, Paging, page
from crowdscribe.apps.prolific import connection
from crowdscribe.apps.prolific.models import Account, Study
from crowdscribe.apps.prolific.studies import lifecycle
from crowdscribe.apps.prolific.studies.terms import StudyForm, Work
from crowdscribe.apps.review.models import BonusPayment
from crowdscribe.apps.review.pay import bonuses

router = Router(tags=["Prolific"])

ProlificTokenIn: Any = body_for("ProlificTokenIn", connection.TokenForm, required=["token"])
NewStudy: Any = body_for("NewStudy", StudyForm)
# The schema names an enumeration by its class, and that name is taken.
StudyState: Any = Literal[tuple(Study.State.values)]
PaymentState: Any = Literal[tuple(BonusPayment.State.values)]
NOTE = Field(description="What last went wrong.")


class ConnectionOut(Schema):
    connected: bool
    obstacle: str | None = Field(description="Why no study can be made, token or not.")


class StudyOut(Schema):
    id: int
    link_id: int
    remote_id: str = Field(description="At Prolific.")
    state: StudyState = Field(description="A `draft` has its price, and can be published.")
    status: str = Field(description="As Prolific last gave it.")
    note: str = NOTE
    title: str
    places: int
    minutes: int
    reward_cents: int
    price_cents: int = Field(description="Prolific's own, with fees and tax.")
    fees_cents: int = Field(alias="fees")
    tax_cents: int = Field(alias="tax")
    at_work: int
    approved: int
    undecided: int = Field(description="Submissions that you must decide on at Prolific.")
    timed_out: int = Field(description="People who finished here too late for Prolific: unpaid.")


class BonusPaymentOut(Schema):
    id: int
    payout_id: int
    study: str
    state: PaymentState = Field(description="One that is `priced` can be confirmed.")
    note: str = NOTE
    cents: int = Field(description="What people get.")
    total_cents: int = Field(description="With Prolific's fees and tax.")
    elsewhere_cents: int = Field(description="The study's bonuses that the site has no record of.")
    needs_checking: bool = Field(
        description="Its lines were downloaded, or there are such bonuses: it may have been paid."
    )
    in_doubt: bool = Field(description="It was sent, and the reply was lost.")
    seems_paid: bool = Field(description="The study's bonuses have since risen by its sum.")


class AgreedIn(Body):
    agreed_cents: int = Field(description="The price with fees. Any other is refused.")


class ConfirmationIn(AgreedIn):
    checked: bool = Field(False, description="For one that `needs_checking`: it is still owed.")


class FileIn(Body):
    study: str = Field(max_length=100)


class SettlementIn(Body):
    paid: bool


def _connection(request: ProjectRequest) -> dict[str, Any]:
    connected = Account.token_of(request.project) is not None
    return {"connected": connected, "obstacle": connection.obstacle(request.project)}


@router.get("/prolific", auth=REQUESTERS, response=ConnectionOut)
def get_prolific_connection(request: ProjectRequest) -> Any:
    return _connection(request)


@router.put("/prolific", auth=REQUESTERS, response=ConnectionOut)
def connect_prolific(request: ProjectRequest, body: ProlificTokenIn) -> Any:
    given = validated(connection.TokenForm, body).cleaned_data
    connection.connect(request.project, by=request.user, **given)
    return _connection(request)


@router.delete("/prolific", auth=REQUESTERS, response={204: None})
def disconnect_prolific(request: ProjectRequest) -> Any:
    connection.disconnect(request.project, request.user)
    return Status(204, None)


@router.post("/batches/{int:batch_id}/studies", auth=REQUESTERS, response={201: StudyOut})
def make_study(request: ProjectRequest, batch_id: int, body: NewStudy) -> Any:
    """A draft, which costs nothing."""
    batch = get_object_or_404(request.project.batches, pk=batch_id)
    lifecycle.require_recruitable(request.project, [batch])
    form = validated(partial(StudyForm, request.project, Work.left_in(batch)), body)
    return Status(201, lifecycle.order(form, [batch], request.user))


@router.get("/studies", auth=REQUESTERS, response=Page[StudyOut])
def list_studies(request: ProjectRequest, paging: Query[Paging]) -> Any:
    return page(request, paging, request.project.studies.order_by("pk"))


@router.get("/studies/{int:study_id}", auth=REQUESTERS, response=StudyOut)
def get_study(request: ProjectRequest, study_id: int) -> Study:
    return get_object_or_404(request.project.studies, pk=study_id)


@router.post("/studies/{int:study_id}/publish", auth=REQUESTERS, response=StudyOut)
def publish_study(request: ProjectRequest, study_id: int, body: AgreedIn) -> Any:
    lifecycle.publish(study := get_study(request, study_id), body.agreed_cents, request.user)
    return study


@router.post("/studies/{int:study_id}/retry", auth=REQUESTERS, response=StudyOut)
def retry_study(request: ProjectRequest, study_id: int) -> Any:
    """For one that `failed`."""
    lifecycle.make_again(study := get_study(request, study_id))
    return study


@router.post("/studies/{int:study_id}/stop", auth=REQUESTERS, response=StudyOut)
def stop_study(request: ProjectRequest, study_id: int) -> Any:
    """A draft is deleted. In a published study, those at work can finish."""
    lifecycle.stop(study := get_study(request, study_id), request.user)
    return study


@router.post(
    "/payouts/{int:payout_id}/payments", auth=REQUESTERS, response={201: list[BonusPaymentOut]}
)
def price_bonuses(request: ProjectRequest, payout_id: int, body: FileIn) -> Any:
    """One study's file, as payments of up to 200 people. This pays nothing."""
    payout = get_object_or_404(request.project.payouts, pk=payout_id)
    return Status(201, bonuses.prepare(payout, body.study))


@router.get("/payments", auth=REQUESTERS, response=Page[BonusPaymentOut])
def list_bonus_payments(request: ProjectRequest, paging: Query[Paging]) -> Any:
    return page(request, paging, request.project.bonus_payments.order_by("pk"))


def _payment(request: ProjectRequest, pk: int) -> BonusPayment:
    return get_object_or_404(request.project.bonus_payments, pk=pk)


@router.post("/payments/{int:payment_id}/confirm", auth=REQUESTERS, response=BonusPaymentOut)
def pay_bonuses(request: ProjectRequest, payment_id: int, body: ConfirmationIn) -> Any:
    payment = _payment(request, payment_id)
    bonuses.confirm(payment, body.agreed_cents, request.user, checked=body.checked)
    return payment


@router.post("/payments/{int:payment_id}/settle", auth=REQUESTERS, response=BonusPaymentOut)
def settle_lost_payment(request: ProjectRequest, payment_id: int, body: SettlementIn) -> Any:
    """Say what Prolific shows of one that is `in_doubt`. If unpaid, it is priced again.

    Prolific takes some minutes to pay, so it can be called unpaid only after ten.
    """
    bonuses.settle(payment := _payment(request, payment_id), paid=body.paid, by=request.user)
    return payment


@router.delete("/payments/{int:payment_id}", auth=REQUESTERS, response={204: None})
def cancel_bonus_payment(request: ProjectRequest, payment_id: int) -> Any:
    """For one that has not been sent."""
    bonuses.cancel(_payment(request, payment_id))
    return Status(204, None)
