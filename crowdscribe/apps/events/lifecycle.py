"""What a host and a typist can do to an event. Pages and the API share these."""

from datetime import timedelta
from typing import Literal

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.models import User
from crowdscribe.apps.accounts.secret_links import new_token
from crowdscribe.apps.events import tasks
from crowdscribe.apps.events.models import Event, Sound, Task, Typed, Typist
from crowdscribe.apps.hits.models import Transcriber
from crowdscribe.apps.jobs import lifecycle
from crowdscribe.captions.limits import MAX_TYPISTS
from crowdscribe.captions.words import TypedWord
from crowdscribe.errors import InputError

CLOSING_SECONDS = 6  # after the end, for typists to finish what they heard
# The live process asks for the last alignment itself. This is for when none holds the event.
_ALIGN_ANYWAY = timedelta(seconds=CLOSING_SECONDS + 6)


def start(event: Event, user: User | None) -> None:
    if event.sound == Sound.RECORDING and not event.recording_id:
        raise InputError("This event's recording has been deleted.")
    if not Event.objects.filter(pk=event.pk, started_at=None).update(started_at=timezone.now()):
        raise InputError("This event has already been started.")
    event.refresh_from_db()
    audit.record(event.project, user, "started an event", event.name)


@transaction.atomic
def end(event: Event, user: User | None) -> None:
    """Safe to repeat. The event is then aligned as a whole, and its typists are paid."""
    event.refresh_from_db()
    if not event.started_at:
        raise InputError("This event has not been started.")
    if Event.objects.filter(pk=event.pk, ended_at=None).update(ended_at=timezone.now()):
        align(event, _ALIGN_ANYWAY)
        event.refresh_from_db()
        audit.record(event.project, user, "ended an event", event.name)


def align(event: Event, delay: timedelta = timedelta()) -> None:
    job = tasks.finish_event(event_id=event.pk).enqueue(event.project, delay)
    Event.objects.filter(pk=event.pk).update(job=job)


def set_task(event: Event, task: str) -> None:
    """For every typist, until one chooses otherwise."""
    if task not in Task.values:
        raise InputError("Choose what the typists are to do.")
    event.task = task
    event.save(update_fields=["task"])


def take_guests(event: Event, user: User | None, *, welcome: bool) -> None:
    event.takes_guests = welcome
    event.save(update_fields=["takes_guests"])
    action = "opened an event to guests" if welcome else "closed an event to guests"
    audit.record(event.project, user, action, event.name)


def revoke_link(event: Event, user: User | None, audience: Literal["typist", "viewer"]) -> None:
    """Everyone who came by the old link is disconnected, and there is a new one."""
    setattr(event, f"{audience}_token", new_token())
    event.save(update_fields=[f"{audience}_token"])
    audit.record(event.project, user, "revoked a link", f"for the {audience}s of {event.name}")


@transaction.atomic
def remove_typist(typist: Typist, user: User | None) -> None:
    """Their words and corrections leave the captions. Their time so far is still paid.

    Anyone can give a new name, so no further guest joins until the host allows it.
    """
    typist.removed = True
    typist.save(update_fields=["removed"])
    if typist.transcriber_id:
        Event.objects.filter(pk=typist.event_id).update(takes_guests=False)
    event = Event.objects.get(pk=typist.event_id)
    if event.ended_at:
        align(event)
    audit.record(event.project, user, "removed a typist", f"{typist.name} from {event.name}")


@transaction.atomic
def delete(event: Event, user: User | None) -> None:
    event.refresh_from_db()
    if event.status == "live":
        raise InputError("End the event before you delete it.")
    if event.job:
        lifecycle.cancel(event.job)
    tasks.pay_typists(event)
    if event.keeps_sound:
        tasks.keep_sound(event_id=event.pk).enqueue(event.project)
    audit.record(event.project, user, "deleted an event", event.name)
    event.delete()


@transaction.atomic
def join(event: Event, transcriber: Transcriber) -> Typist:
    # Places are given one at a time.
    event = Event.objects.select_for_update(no_key=True).defer("progress").get(pk=event.pk)
    if transcriber.blocked:
        raise InputError(_("You cannot take work in this project."))
    if typist := event.typists.filter(transcriber=transcriber).first():
        return typist
    if not (event.takes_guests or transcriber.user_id):
        raise InputError(_("This event is taking no new typists. Ask its host to let you in."))
    if event.typists.filter(removed=False).count() >= MAX_TYPISTS:
        raise InputError(_("This event has all the typists that it can take."))
    # Words are told apart by their typist's name, and a simulated typist may have this one.
    taken = event.typists.filter(name=transcriber.name).exists()
    name = f"{transcriber.name[:40]} ({transcriber.pk})" if taken else transcriber.name
    return event.typists.create(transcriber=transcriber, name=name)


def add_simulated_typing(event: Event, typed: list[TypedWord]) -> None:
    """Each word reaches the captions when the event's clock comes to its time."""
    names = sorted({word.worker for word in typed})
    typists = {name: event.typists.create(name=name) for name in names}
    Typed.objects.bulk_create(
        Typed(typist=typists[worker], number=number, time=time, word=word)
        for number, (worker, time, word) in enumerate(typed)
    )


@transaction.atomic
def replay_again(event: Event) -> Event:
    """A new event with the same sound and the same simulated typing."""
    if not event.simulated:
        raise InputError("Only an event with simulated typists can be replayed.")
    kept = ["name", "language", "sound", "recording", "hourly_rate", "method", "simulated"]
    again = event.project.events.create(**{name: getattr(event, name) for name in kept})
    words = Typed.objects.filter(typist__event=event, typist__transcriber=None).order_by("pk")
    rows = words.values_list("typist__name", "time", "word")
    add_simulated_typing(again, [TypedWord(*row) for row in rows])
    return again
