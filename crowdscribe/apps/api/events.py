"""Live captioning. Sound and typing travel over the event's own pages, not over the API."""

from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import Any, Literal

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from ninja import Field, Query, Router, Schema, Status

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.access import ProjectRequest
from crowdscribe.apps.api.access import READERS, REQUESTERS
from crowdscribe.apps.api.form_bodies import Body, body_for, validated
from crowdscribe.apps.api.shapes import JobOut, Page, Paging, a_file, page
from crowdscribe.apps.common.pages import download, site_address
from crowdscribe.apps.events import lifecycle, record
from crowdscribe.apps.events.forms import EventForm
from crowdscribe.apps.events.models import Event, Sound, Task

router = Router(tags=["Live captions"])

CaptionFormat: Any = Literal[tuple(record.FORMATS)]
NewEvent: Any = body_for("NewEvent", EventForm, required=["name"])


class TypistOut(Schema):
    id: int
    name: str
    seconds: float
    removed: bool


class EventOut(Schema):
    id: int
    name: str
    status: Literal["waiting", "live", "ended"]
    language: str
    sound: Sound
    recording_id: int | None
    keeps_sound: bool
    kept_as_id: int | None = Field(description="The recording that its kept sound became.")
    task: Task
    takes_guests: bool
    hourly_rate: Decimal
    method: str
    chunk: float | None
    min_votes: int | None
    simulated: bool
    started_at: datetime | None
    ended_at: datetime | None
    typists: list[TypistOut]
    job: JobOut | None = Field(description="Its last alignment, after the end.")


class EventLinks(Schema):
    type: str = Field(description="For typists.")
    watch: str = Field(description="For viewers.")
    overlay: str = Field(description="For a video mixer.")


class EventChanges(Body):
    task: Task | None = Field(None, description="What typists do, until one chooses otherwise.")
    takes_guests: bool | None = Field(None, description="Removing a typist turns it off.")


class EventCorrectionOut(Schema):
    typist_id: int
    start: float
    end: float
    heard: str
    text: str


class RevocationIn(Body):
    audience: Literal["typist", "viewer"]


def _event(request: ProjectRequest, event_id: int) -> Event:
    return get_object_or_404(request.project.events, pk=event_id)


def _links(request: ProjectRequest, event: Event) -> dict[str, str]:
    tokens = {"type": event.typist_token} | dict.fromkeys(["watch", "overlay"], event.viewer_token)
    site = site_address(request)
    return {name: site + reverse(f"live-{name}", args=[token]) for name, token in tokens.items()}


@router.post("/events", auth=REQUESTERS, response={201: EventOut})
def create_event(request: ProjectRequest, body: NewEvent) -> Any:
    return Status(201, validated(partial(EventForm, request.project), body).save())


@router.get("/events", auth=READERS, response=Page[EventOut])
def list_events(request: ProjectRequest, paging: Query[Paging]) -> Any:
    rows = request.project.events.defer("progress").select_related("job")
    return page(request, paging, rows.prefetch_related("typists").order_by("pk"))


@router.get("/events/{int:event_id}", auth=READERS, response=EventOut)
def get_event(request: ProjectRequest, event_id: int) -> Any:
    return _event(request, event_id)


@router.patch("/events/{int:event_id}", auth=REQUESTERS, response=EventOut)
def change_event(request: ProjectRequest, event_id: int, body: EventChanges) -> Any:
    event = _event(request, event_id)
    if body.task:
        lifecycle.set_task(event, body.task)
    if body.takes_guests is not None:
        lifecycle.take_guests(event, request.user, welcome=body.takes_guests)
    return event


@router.get("/events/{int:event_id}/corrections", auth=READERS, response=Page[EventCorrectionOut])
def list_event_corrections(request: ProjectRequest, event_id: int, paging: Query[Paging]) -> Any:
    """What typists wrote over the captions. A removed typist's are left out."""
    event = _event(request, event_id)
    shown = partial(record.hidden_corrections, event)
    return page(request, paging, record.corrections(event), shown)


@router.delete("/events/{int:event_id}", auth=REQUESTERS, response={204: None})
def delete_event(request: ProjectRequest, event_id: int) -> None:
    lifecycle.delete(_event(request, event_id), request.user)


@router.post("/events/{int:event_id}/start", auth=REQUESTERS, response=EventOut)
def start_event(request: ProjectRequest, event_id: int) -> Any:
    lifecycle.start(event := _event(request, event_id), request.user)
    return event


@router.post("/events/{int:event_id}/end", auth=REQUESTERS, response=EventOut)
def end_event(request: ProjectRequest, event_id: int) -> Any:
    """It is then aligned as a whole, and its typists are credited."""
    lifecycle.end(event := _event(request, event_id), request.user)
    return event


@router.post("/events/{int:event_id}/replay", auth=REQUESTERS, response={201: EventOut})
def replay_event(request: ProjectRequest, event_id: int) -> Any:
    """For an event with simulated typists: a new one with the same sound and typing."""
    return Status(201, lifecycle.replay_again(_event(request, event_id)))


@router.get("/events/{int:event_id}/links", auth=REQUESTERS, response=EventLinks)
def get_event_links(request: ProjectRequest, event_id: int) -> Any:
    return _links(request, _event(request, event_id))


@router.post("/events/{int:event_id}/links/revoke", auth=REQUESTERS, response=EventLinks)
def revoke_event_link(request: ProjectRequest, event_id: int, body: RevocationIn) -> Any:
    """Everyone who came by the old link is disconnected."""
    lifecycle.revoke_link(event := _event(request, event_id), request.user, body.audience)
    return _links(request, event)


@router.delete(
    "/events/{int:event_id}/typists/{int:typist_id}", auth=REQUESTERS, response={204: None}
)
def remove_typist(request: ProjectRequest, event_id: int, typist_id: int) -> None:
    """Their words and corrections go, and `takes_guests` is turned off. Their time is paid."""
    typist = get_object_or_404(_event(request, event_id).typists, pk=typist_id)
    lifecycle.remove_typist(typist, request.user)


@router.get("/events/{int:event_id}/captions", auth=READERS, openapi_extra=a_file("The captions."))
def download_captions(
    request: ProjectRequest, event_id: int, format: CaptionFormat = "vtt"
) -> HttpResponseBase:
    """`tsv` has each word as it was typed."""
    event = _event(request, event_id)
    audit.record(request.project, request.user, "exported", f"{event.name}, as {format}")
    return download(record.export(event, format), record.file_name(event, format))
