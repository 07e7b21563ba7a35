"""The audit, the curve of WER against cost, and what was spent and gained."""

from decimal import Decimal
from functools import partial
from typing import Any, Literal

from ninja import Field, Router, Schema, Status

from crowdscribe.apps.accounts.access import ProjectRequest
from crowdscribe.apps.api.access import READERS, REQUESTERS
from crowdscribe.apps.api.batches import AUDIENCE, HitKind, NewBatch, outlook_on
from crowdscribe.apps.api.form_bodies import body_for, validated
from crowdscribe.apps.hits.models import Batch
from crowdscribe.apps.spending import audits
from crowdscribe.apps.spending.gains import gains
from crowdscribe.errors import InputError
from crowdscribe.fusion.reviewing.doubts import Kind

router = Router(tags=["Spending"])

NewAudit: Any = body_for(
    "NewAudit",
    audits.AuditForm,
    assignments_per_hit=(int, f"Answers for each clip. At first {audits.USUAL_ANSWERS}."),
    audience=(Batch.Audience, f"{AUDIENCE} At first anyone."),
    agreed=(str, "A quote's `terms`. With this, an audit on any other terms is refused."),
)


class AuditQuoteOut(Schema):
    clips: int
    most_cost: Decimal
    terms: str


class EstimateOut(Schema):
    wer: float = Field(description="The machine's, on this project, as a fraction.")
    low: float = Field(description="Of its 95% interval.")
    high: float


class MachineAuditOut(Schema):
    batch_id: int = Field(alias="batch.pk")
    clips: int
    checked: int
    finished: bool
    estimate: EstimateOut | None = Field(description="Once it has finished.")
    clips_since: int = Field(description="Uploaded after the sample was drawn.")


class PointOut(Schema):
    cost: float
    wer: float


class CurveOut(Schema):
    kind: HitKind
    reward: Decimal
    helps: bool = Field(description="Whether every clip would lower the WER by half a point.")
    points: list[PointOut] = Field(description="From nothing to every clip.")


class OutlookOut(Schema):
    basis: Literal["audit", "answers", "machine"] = Field(
        description="What it rests on. `machine` is its own confidence alone."
    )
    undrafted: int = Field(description="Clips with no text yet, which count as wholly wrong.")
    curves: list[CurveOut]


class SpendingOut(Schema):
    spent: Decimal = Field(description="On answers.")
    clips: int = Field(description="Those with a draft, which the other figures are about.")
    answered_clips: int
    corrected_clips: int
    draft_errors: float = Field(description="Expected, unless gold or a correction counts them.")
    errors: float = Field(description="In the transcripts now.")
    draft_wer: float | None
    wer: float | None


@router.get("/spending", auth=READERS, response=SpendingOut)
def get_spending(request: ProjectRequest) -> Any:
    """What was spent, and what it gained."""
    return gains(request.project)


@router.post("/spending/forecast", auth=REQUESTERS, response=OutlookOut)
def forecast_spending(request: ProjectRequest, body: NewBatch) -> Any:
    """Expected WER against cost, for each kind of HIT, on a batch's terms. Nothing is launched."""
    outlook = outlook_on(request, body)
    curves = [
        {
            "kind": kind,
            "reward": outlook.terms.reward(kind),
            "helps": outlook.curve(kind).helps,
            "points": [
                {"cost": round(cost, 3), "wer": round(wer, 5)}
                for cost, wer in outlook.curve(kind).points()
            ],
        }
        for kind in Kind
    ]
    return {"basis": outlook.basis, "undrafted": outlook.undrafted, "curves": curves}


@router.post("/audits/quote", auth=REQUESTERS, response=AuditQuoteOut)
def quote_audit(request: ProjectRequest, body: NewAudit) -> Any:
    """The most that an audit would cost. Nothing is launched."""
    return validated(partial(audits.AuditForm, request.project), body).quote()


@router.post("/audits", auth=REQUESTERS, response={201: MachineAuditOut})
def start_audit(request: ProjectRequest, body: NewAudit) -> Any:
    """People type a random sample of the drafted clips blind, which measures the machine."""
    quote = validated(partial(audits.AuditForm, request.project), body).quote()
    if body.agreed not in (None, quote.terms):
        raise InputError("The cost has changed since it was quoted. Ask for a new quote.")
    audits.start_audit(quote, request.user)
    return Status(201, audits.latest_audit(request.project))


@router.get("/audits/latest", auth=READERS, response=MachineAuditOut | None)
def get_audit(request: ProjectRequest) -> Any:
    """Null if there has been none."""
    return audits.latest_audit(request.project)
