"""A room's dealings with the database. They block, so they run in threads."""

import asyncio
from collections.abc import Callable, Collection
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from django.db import close_old_connections, transaction
from django.db.models import Count, F, Max, QuerySet

from crowdscribe.apps.corpus.drafts.drafter import Drafter
from crowdscribe.apps.corpus.glossary import glossary_terms
from crowdscribe.apps.events import lifecycle, record
from crowdscribe.apps.events.listening import listeners_for
from crowdscribe.apps.events.live.clients import REFUSED, REMOVED, Client
from crowdscribe.apps.events.models import Event, Fixed, Heard, Mended, Typed, Typist
from crowdscribe.apps.events.tickets import Ticket
from crowdscribe.apps.jobs.models import Job, Status
from crowdscribe.apps.privacy.rules import Rules
from crowdscribe.captions.words import CaptionWord, TypedWord
from crowdscribe.redaction.terms import Finder

Result = TypeVar("Result")

PROGRESS_VERSION = 1
RECENT_WORDS = 350  # what a viewer who comes late is shown, and what can be mended live


class Superseded(Exception):
    """The event is gone, or another process has opened it."""


class Wording(NamedTuple):
    terms: tuple[str, ...]  # of the project's glossary
    hidden: tuple[int, ...]  # the ids of its hidden names
    finder: Finder  # of those


class Sight(NamedTuple):
    event: Event
    typists: list[Typist]
    refusals: dict[Ticket, int]  # the tickets that no longer admit, and how to close each
    wording: Wording
    finished_by: int  # the job whose finished captions are there to read, or 0
    listeners: list[Drafter] | None  # None once it has started, since a change would interrupt it


@dataclass(frozen=True, slots=True)
class Opened:
    event: Event
    progress: dict[str, Any]
    streams: list[dict[str, Any]]  # typist, stream, last number, last time, and count
    seconds: dict[int, float]  # at work, by typist
    script: list[TypedWord]  # the simulated typing still to come
    recent: list[CaptionWord]
    fixed_count: int
    mended: list[Mended]
    wording: Wording
    listeners: list[Drafter]


@dataclass(slots=True)
class Changes:
    """Saved together, so that `progress` has seen exactly the words that are stored."""

    typed: list[Typed] = field(default_factory=list)
    mended: list[Mended] = field(default_factory=list)
    heard: list[Heard] = field(default_factory=list)
    fixed: list[Fixed] = field(default_factory=list)
    seconds: dict[int, float] = field(default_factory=dict)  # by typist, in all
    progress: dict[str, Any] = field(default_factory=dict)
    receipts: dict[tuple[Client, str], int] = field(
        default_factory=dict
    )  # to send once it is saved


async def in_thread(
    function: Callable[..., Result], *arguments: Any, thread: Executor | None = None
) -> Result:
    """Call it as a request would be served: on a connection that is known to work."""

    def call() -> Result:
        close_old_connections()
        return function(*arguments)

    return await asyncio.get_running_loop().run_in_executor(thread, call)


def refusal(ticket: Ticket) -> int | None:
    """The code to close its socket with, unless it admits."""
    event = Event.objects.defer("progress").filter(pk=ticket.event).first()
    return _refusal(ticket, event) if event else REFUSED


def _refusal(ticket: Ticket, event: Event) -> int | None:
    if ticket.admits_to(event):
        return None
    removed = event.typists.filter(pk=ticket.person, removed=True)
    return REMOVED if ticket.role == "typist" and removed.exists() else REFUSED


@transaction.atomic
def open_event(event_id: int) -> Opened:
    if not Event.objects.filter(pk=event_id).update(opening=F("opening") + 1):
        raise Superseded
    event = Event.objects.select_related("project", "recording").get(pk=event_id)
    progress = event.progress or {}
    words, clock = Typed.objects.filter(typist__event=event), progress.get("clock", 0)
    to_come = words.filter(typist__transcriber=None, time__gt=clock)
    mended = Mended.objects.filter(typist__event=event).order_by()
    totals = {"n": Max("number"), "at": Max("time"), "words": Count("pk")}
    streams = [
        *words.exclude(pk__in=to_come).values("typist", "stream").annotate(**totals),
        *mended.values("typist", "stream").annotate(**totals),
    ]
    script = to_come.order_by("time", "pk").values_list("typist", "time", "word")
    recent = event.fixed.order_by("-number").values_list(*CaptionWord._fields)
    return Opened(
        event,
        progress if progress.get("version") == PROGRESS_VERSION else {"clock": clock},
        [dict(row) for row in streams],
        dict(event.typists.values_list("pk", "seconds")),
        [TypedWord(str(typist), time, word) for typist, time, word in script],
        [CaptionWord(*row) for row in recent[:RECENT_WORDS]][::-1],
        event.fixed.count(),
        list(record.corrections(event)),
        _wording(event),
        listeners_for(event),
    )


def _wording(event: Event) -> Wording:
    project = event.project
    hidden = tuple(project.hidden_terms.order_by("pk").values_list("pk", flat=True))
    return Wording(tuple(glossary_terms(project)), hidden, Rules.of(project).finder)


def look(held: Event, tickets: Collection[Ticket]) -> Sight:
    """How things stand now."""
    event = _still_held(held).defer("progress").select_related("project", "recording").first()
    if event is None:
        raise Superseded
    refusals = {ticket: code for ticket in tickets if (code := _refusal(ticket, event))}
    job = event.job_id or 0
    is_done = job and Job.objects.filter(pk=job, status=Status.DONE).exists()
    typists = list(event.typists.all())
    listeners = None if event.started_at else listeners_for(event)
    return Sight(event, typists, refusals, _wording(event), job if is_done else 0, listeners)


@transaction.atomic
def save(held: Event, changes: Changes) -> None:
    """Safe to repeat, for when a commit's outcome is not known."""
    if not _still_held(held).update(progress=changes.progress | {"version": PROGRESS_VERSION}):
        raise Superseded
    Typed.objects.bulk_create(changes.typed, ignore_conflicts=True)
    Mended.objects.bulk_create(changes.mended, ignore_conflicts=True)
    Heard.objects.bulk_create(changes.heard, ignore_conflicts=True)
    Fixed.objects.bulk_create(changes.fixed, ignore_conflicts=True)
    for typist, seconds in changes.seconds.items():
        Typist.objects.filter(pk=typist).update(seconds=seconds)
    if changes.progress["finished"]:
        lifecycle.align(held)


def _still_held(held: Event) -> QuerySet[Event]:
    return Event.objects.filter(pk=held.pk, opening=held.opening)
