"""Batches, and the public links that bring people to them."""

from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import Any, Literal

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status

from crowdscribe.apps.accounts.access import ProjectRequest
from crowdscribe.apps.api.access import READERS, REQUESTERS
from crowdscribe.apps.api.form_bodies import Body, body_for, validated
from crowdscribe.apps.api.problems import InvalidFields
from crowdscribe.apps.api.shapes import Id, Page, Paging, page
from crowdscribe.apps.common.pages import site_address
from crowdscribe.apps.hits.batches import lifecycle
from crowdscribe.apps.hits.batches.progress import progress_of
from crowdscribe.apps.hits.models import KINDS, Batch, Marketplace, PublicLink
from crowdscribe.apps.hits.recruiting.link_form import PublicLinkForm, preset_link
from crowdscribe.apps.spending.launch_form import BatchForm
from crowdscribe.apps.spending.quotes import Order, Outlook
from crowdscribe.errors import InputError
from crowdscribe.fusion.reviewing.doubts import Kind

router = Router(tags=["Batches and recruiting"])

# The schema names an enumeration by its class, and these two names are taken.
BatchPurpose: Any = Literal[tuple(Batch.Purpose.values)]
HitKind: Any = Literal[tuple(KINDS)]

AUDIENCE = "Who may take it: `members`, `visitors` who come by a public link, or `anyone`."
SCATTER = "Who gets no neighbouring clips, and only a share: `everyone`, `visitors` or `off`."
NewBatch: Any = body_for(
    "NewBatch",
    BatchForm,
    kind=(HitKind, "Of HIT: `blind` at first. It sets the reward and the answers that are usual."),
    recordings=(list[Id], "With none, every clip that is not in a batch yet."),
    audience=(Batch.Audience, f"{AUDIENCE} At first anyone."),
    scatter=(Batch.Scatter, f"{SCATTER} At first `everyone` if the public may take it now."),
    native_language=(str, "A code: only its native speakers may work."),
    agreed=(str, "A quote's `terms`. With this, a launch on any other terms is refused."),
)
NewLink: Any = body_for(
    "NewLink",
    PublicLinkForm,
    required=["marketplace"],
    marketplace=(Marketplace, "It presets the other fields."),
)
LinkIn: Any = body_for("LinkIn", PublicLinkForm, active=(bool, "False lets nobody new in."))


class OrderOut(Schema):
    kind: HitKind = Field(alias="batch.kind")
    reward: Decimal = Field(alias="batch.reward")
    clips: int
    most_answers: int

    @staticmethod
    def resolve_clips(order: Order) -> int:
        return len(order.clip_ids)


class QuoteOut(Schema):
    clips: int
    seconds: float
    least_answers: int
    most_answers: int
    least_cost: Decimal
    most_cost: Decimal
    terms: str
    batches: list[OrderOut] = Field(
        alias="orders", description="Clips whose drafts would not help go into one of their own."
    )
    left_out: dict[str, int] = Field(
        description="Clips, by reason: `answered`, `no_doubt` or `no_confidences`."
    )
    wer_now: float | None = Field(description="Expected, as a fraction. Null with no drafts.")
    wer_after: float | None
    misses_target: bool
    people_needed: int = Field(description="If it is scattered, and each does all that they may.")


class ProgressOut(Schema):
    hits: int
    finished: int = Field(description="HITs.")
    wanted: int = Field(description="Answers.")
    answered: int
    in_hand: int
    complete: bool
    spent: Decimal
    budget: Decimal


class BatchOut(Schema):
    id: int
    name: str
    kind: HitKind
    purpose: BatchPurpose
    state: Batch.State
    audience: Batch.Audience
    scatter: Batch.Scatter
    scatter_share: int
    imported: bool
    instructions: str
    questions: list[str]
    assignments_per_hit: int
    max_assignments_per_hit: int | None
    reward: Decimal
    time_limit_minutes: int
    auto_approve_hours: int
    min_approval_rate: int
    native_language: str
    entry_test: bool
    gold_rate: int
    progress: ProgressOut
    created_at: datetime


class LaunchedOut(BatchOut):
    blind_batch_id: int | None = Field(
        description="A second batch, of the clips whose drafts would not help."
    )


class StateIn(Body):
    state: Batch.State | None = Field(
        None, description="Those at work can finish. `closed` is for good."
    )
    audience: Batch.Audience | None = Field(None, description=AUDIENCE)
    scatter: Batch.Scatter | None = Field(None, description=SCATTER)
    scatter_share: int | None = Field(None, ge=1, le=100, description="In percent.")


class ExtensionIn(Body):
    most: int = Field(description="Answers a clip in all, so a repeated request buys nothing.")


class LinkOut(Schema):
    id: int
    name: str
    url: str = Field(description="To give to the marketplace.")
    active: bool
    marketplace: Marketplace
    id_parameter: str
    clips_per_visit: int
    consent: str
    completion_code: str
    completion_url: str
    screen_out_code: str

    @staticmethod
    def resolve_url(link: PublicLink, context: dict[str, ProjectRequest]) -> str:
        return site_address(context["request"]) + link.study_address


def _with_progress(rows: list[Batch]) -> list[dict[str, Any]]:
    return [vars(progress.batch) | {"progress": progress} for progress in progress_of(rows)]


def _shown(batch: Batch) -> dict[str, Any]:
    return _with_progress([batch])[0]


def outlook_on(request: ProjectRequest, body: NewBatch) -> Outlook:
    form = validated(partial(BatchForm, request.project, Kind(body.kind or Kind.BLIND)), body)
    return Outlook(form.terms())


@router.post("/batches/quote", auth=REQUESTERS, response=QuoteOut)
def quote_batch(request: ProjectRequest, body: NewBatch) -> Any:
    """What a batch would cost. Nothing is launched."""
    return outlook_on(request, body).quote()


@router.post("/batches", auth=REQUESTERS, response={201: LaunchedOut})
def launch_batch(request: ProjectRequest, body: NewBatch) -> Any:
    quote = outlook_on(request, body).quote()
    if body.agreed not in (None, quote.terms):
        raise InputError("The cost has changed since it was quoted. Ask for a new quote.")
    first, *others = quote.launch(request.user)
    return Status(201, _shown(first) | {"blind_batch_id": others[0].pk if others else None})


@router.get("/batches", auth=READERS, response=Page[BatchOut])
def list_batches(request: ProjectRequest, paging: Query[Paging]) -> Any:
    return page(request, paging, request.project.batches.order_by("pk"), _with_progress)


@router.get("/batches/{int:batch_id}", auth=READERS, response=BatchOut)
def get_batch(request: ProjectRequest, batch_id: int) -> Any:
    return _shown(get_object_or_404(request.project.batches, pk=batch_id))


@router.patch("/batches/{int:batch_id}", auth=REQUESTERS, response=BatchOut)
def pause_resume_or_close(request: ProjectRequest, batch_id: int, body: StateIn) -> Any:
    """Or change who may take it, or how it is scattered."""
    batch = get_object_or_404(request.project.batches, pk=batch_id)
    if not (body.state or body.audience or body.scatter or body.scatter_share):
        raise InvalidFields({"state": ["Give a state, an audience, or how to scatter it."]})
    if body.scatter or body.scatter_share:
        scatter, share = body.scatter or batch.scatter, body.scatter_share or batch.scatter_share
        lifecycle.set_scatter(batch, Batch.Scatter(scatter), share, request.user)
    if body.audience:
        lifecycle.set_audience(batch, body.audience, request.user)
    if body.state:
        lifecycle.set_state(batch, body.state, request.user)
    return _shown(batch)


@router.post("/batches/{int:batch_id}/extend", auth=REQUESTERS, response=BatchOut)
def extend_batch(request: ProjectRequest, batch_id: int, body: ExtensionIn) -> Any:
    batch = get_object_or_404(request.project.batches, pk=batch_id)
    lifecycle.extend(batch, body.most, request.user)
    return _shown(batch)


@router.post("/links", auth=REQUESTERS, response={201: LinkOut})
def create_public_link(request: ProjectRequest, body: NewLink) -> Any:
    """Lets people from a marketplace work without an account."""
    link = preset_link(request.project, body.marketplace)
    return Status(201, validated(partial(PublicLinkForm, link), body).save())


@router.get("/links", auth=REQUESTERS, response=Page[LinkOut])
def list_public_links(request: ProjectRequest, paging: Query[Paging]) -> Any:
    return page(request, paging, request.project.public_links.order_by("pk"))


@router.patch("/links/{int:link_id}", auth=REQUESTERS, response=LinkOut)
def change_public_link(request: ProjectRequest, link_id: int, body: LinkIn) -> Any:
    link = get_object_or_404(request.project.public_links, pk=link_id)
    if body.active is not None:
        link.active = body.active
    return validated(partial(PublicLinkForm, link), body).save()
