"""The pages behind an event's links. Nobody needs an account for them."""

from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from crowdscribe.apps.accounts.models import User
from crowdscribe.apps.common.pages import bound, showing_refusal
from crowdscribe.apps.events import lifecycle, record
from crowdscribe.apps.events.forms import GuestForm
from crowdscribe.apps.events.guests import KnownGuests
from crowdscribe.apps.events.listening import machine_leads
from crowdscribe.apps.events.live_page import render_live
from crowdscribe.apps.events.models import Event, Task
from crowdscribe.apps.events.tickets import Ticket
from crowdscribe.apps.hits.recruiting.transcribers import enrol


@login_not_required
def watch(request: HttpRequest, token: str, template: str) -> HttpResponse:
    event = Event.objects.defer("progress").filter(viewer_token=token).first()
    if event is None:
        return _gone(request)
    context = {"event": event, "lines": record.captions(event) if event.lines.exists() else []}
    return render_live(request, template, Ticket(event.pk, "viewer", token), context)


@login_not_required
def type_along(request: HttpRequest, token: str) -> HttpResponse:
    event = Event.objects.defer("progress").filter(typist_token=token).first()
    if event is None:
        return _gone(request)
    remembered = f"typist:{event.pk}"
    if typist := event.typists.filter(pk=request.session.get(remembered, 0)).first():
        if typist.removed:
            return _removed(request, event)
        ticket = Ticket(event.pk, "typist", token, typist.pk)
        context = {"event": event, "typist": typist}
        return render_live(request, "events/type.html", ticket, context)
    user = request.user
    member = user if isinstance(user, User) and user.role_in(event.project) else None
    guests = KnownGuests(request, event.project)
    if not member and event.typists.filter(removed=True, transcriber__in=guests.ids).exists():
        return _removed(request, event)
    form = GuestForm(bound(request), initial={"name": guests.last_name})
    if request.method == "POST" and not event.ended_at and (member or form.is_valid()):
        with showing_refusal(request), transaction.atomic():
            project = event.project
            person = enrol(project, member) if member else guests.named(form.cleaned_data["name"])
            request.session[remembered] = lifecycle.join(event, person).pk
            response = redirect("live-type", token)
            if not member:
                guests.keep(response)
            return response
    mends = event.task == Task.MEND or (event.task == Task.AUTO and machine_leads(event))
    joining = {"event": event, "form": form, "member": member, "mends": mends}
    return render(request, "events/join.html", joining)


def _removed(request: HttpRequest, event: Event) -> HttpResponse:
    return render(request, "events/removed.html", {"event": event}, status=403)


def _gone(request: HttpRequest) -> HttpResponse:
    return render(request, "events/gone.html", status=404)
