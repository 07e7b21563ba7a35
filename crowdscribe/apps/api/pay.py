"""The ledger, bonuses and payout files."""

from datetime import datetime
from decimal import Decimal
from typing import Any

from django.db.models import QuerySet, Sum
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status

from crowdscribe.apps.accounts.access import ProjectRequest
from crowdscribe.apps.api.access import REQUESTERS
from crowdscribe.apps.api.form_bodies import Body, body_for, validated
from crowdscribe.apps.api.shapes import Id, Page, Paging, a_file, page
from crowdscribe.apps.review.forms import BonusForm
from crowdscribe.apps.review.models import Entry, Payout
from crowdscribe.apps.review.pay import ledger, payouts
from crowdscribe.apps.review.pay.balances import Balance, balances

router = Router(tags=["Pay"])

BonusIn: Any = body_for(
    "BonusIn",
    BonusForm,
    required=["amount", "reason", "key"],
    key=(str, "Any text. A bonus that is sent again with the same key is paid once."),
)


class BalanceOut(Schema):
    earned: Decimal
    pending: Decimal = Field(description="For answers that await review.")
    paid: Decimal = Field(description="Listed in payouts.")
    owed: Decimal
    seconds: float = Field(description="Of work.")
    hourly_rate: Decimal | None = Field(description="If all that is pending is approved.")


class EntryOut(Schema):
    id: int
    transcriber_id: int
    kind: Entry.Kind
    amount: Decimal
    note: str
    payout_id: int | None
    created_at: datetime


class LedgerFilter(Paging):
    transcriber_id: Id | None = None


class PayoutIn(Body):
    form: Payout.Form = Payout.Form.CSV


class PayoutFileOut(Schema):
    study: str = Field(
        description="Prolific's id for it, or `link.` and a link's id where visits named no study. "
        "Empty in a CSV payout."
    )
    people: int
    cents: int
    by_hand: int = Field(description="Its people who are in no payment through Prolific.")


class PayoutOut(Schema):
    id: int
    form: Payout.Form
    cents: int = Field(description="Its total, in hundredths of the currency.")
    currency: str = Field(alias="project.currency")
    files: list[PayoutFileOut] = Field(description="For Prolific, one for each study.")
    created_at: datetime

    @staticmethod
    def resolve_files(payout: Payout) -> list[payouts.PayoutFile]:
        return payouts.files_of(payout)


def _payouts(request: ProjectRequest) -> QuerySet[Payout]:
    return request.project.payouts.annotate(cents=Sum("lines__cents", default=0)).order_by("pk")


@router.get("/balance", auth=REQUESTERS, response=BalanceOut)
def get_balance(request: ProjectRequest) -> Any:
    """Of everyone together."""
    return sum(balances(request.project).values(), Balance())


@router.get("/transcribers/{int:transcriber_id}/balance", auth=REQUESTERS, response=BalanceOut)
def get_transcriber_balance(request: ProjectRequest, transcriber_id: int) -> Any:
    get_object_or_404(request.project.transcribers, pk=transcriber_id)
    return balances(request.project, transcriber_id)[transcriber_id]


@router.post("/transcribers/{int:transcriber_id}/bonus", auth=REQUESTERS, response=BalanceOut)
def give_bonus(request: ProjectRequest, transcriber_id: int, body: BonusIn) -> Any:
    transcriber = get_object_or_404(request.project.transcribers, pk=transcriber_id)
    ledger.give_bonus(transcriber, by=request.user, **validated(BonusForm, body).cleaned_data)
    return balances(request.project, transcriber_id)[transcriber_id]


@router.get("/ledger", auth=REQUESTERS, response=Page[EntryOut])
def list_ledger(request: ProjectRequest, query: Query[LedgerFilter]) -> Any:
    return page(request, query, request.project.ledger.filter(**query.filters()).order_by("pk"))


@router.post("/payouts", auth=REQUESTERS, response={201: PayoutOut})
def make_payout(request: ProjectRequest, body: PayoutIn) -> Any:
    """List what is owed. No work is ever in two payouts.

    Someone whose id cannot be Prolific's is left out of its files, and stays owed.
    """
    payout = payouts.make_payout(request.project, body.form, request.user)
    return Status(201, _payouts(request).get(pk=payout.pk))


@router.get("/payouts", auth=REQUESTERS, response=Page[PayoutOut])
def list_payouts(request: ProjectRequest, paging: Query[Paging]) -> Any:
    return page(request, paging, _payouts(request))


@router.get(
    "/payouts/{int:payout_id}/file", auth=REQUESTERS, openapi_extra=a_file("CSV, or a ZIP.")
)
def download_payout(
    request: ProjectRequest, payout_id: int, study: str | None = None
) -> HttpResponseBase:
    """A payout with several studies gives a ZIP of their files, unless you name one."""
    payout = get_object_or_404(request.project.payouts, pk=payout_id)
    return payouts.payout_download(payout, study, request.user)
