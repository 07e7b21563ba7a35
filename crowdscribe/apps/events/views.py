"""A project's pages for events. Requesters host them, and researchers read them afterwards."""

import segno
from django.conf import settings
from django.db.models import Count
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.access import READERS, REQUESTERS, ProjectRequest, project_view
from crowdscribe.apps.accounts.models import Role
from crowdscribe.apps.common.pages import bound, download, paged, showing_refusal, site_address
from crowdscribe.apps.events import lifecycle, record
from crowdscribe.apps.events.forms import EventForm
from crowdscribe.apps.events.live_page import render_live
from crowdscribe.apps.events.models import Task
from crowdscribe.apps.events.tickets import Ticket


@project_view(READERS)
def event_list(request: ProjectRequest) -> HttpResponse:
    rows = request.project.events.defer("progress").annotate(typist_count=Count("typists"))
    return render(request, "events/events.html", {"page": paged(request, rows.order_by("-pk"))})


@project_view(REQUESTERS)
def new_event(request: ProjectRequest) -> HttpResponse:
    form = EventForm(request.project, bound(request))
    if form.is_valid():
        return redirect(form.save())
    return render(request, "events/new_event.html", {"form": form})


@project_view(READERS)
def event_page(request: ProjectRequest, pk: int) -> HttpResponse:
    event = get_object_or_404(request.project.events, pk=pk)
    links = {
        name: site_address(request) + reverse(f"live-{name}", args=[token])
        for name, token in [
            ("type", event.typist_token),
            ("watch", event.viewer_token),
            ("overlay", event.viewer_token),
        ]
    }
    context = {"event": event, "hosting": request.role == Role.REQUESTER, "links": links}
    if event.ended_at or request.role != Role.REQUESTER:
        context |= {
            "lines": record.captions(event),
            "formats": record.FORMATS,
            "typists": record.typists_with_counts(event),
            "corrections": record.hidden_corrections(
                event, record.corrections(event).select_related("typist")
            ),
        }
        return render(request, "events/record.html", context)
    code = segno.make(links["watch"], micro=False)
    context["code"] = code.svg_inline(omitsize=True, light="#fff", title="The viewers' link")
    context["tasks"] = Task.choices
    context["local_only"] = not settings.PUBLIC_URL
    ticket = Ticket(event.pk, "host", person=request.user.pk)
    return render_live(request, "events/host.html", ticket, context)


@project_view(REQUESTERS)
@require_POST
def event_action(request: ProjectRequest, pk: int, action: str) -> HttpResponse:
    event = get_object_or_404(request.project.events, pk=pk)
    with showing_refusal(request):
        match action:
            case "start":
                lifecycle.start(event, request.user)
            case "end":
                lifecycle.end(event, request.user)
            case "task":
                lifecycle.set_task(event, request.POST.get("task", ""))
            case "take-guests":
                lifecycle.take_guests(event, request.user, welcome=True)
            case "revoke-typists":
                lifecycle.revoke_link(event, request.user, "typist")
            case "revoke-viewers":
                lifecycle.revoke_link(event, request.user, "viewer")
            case "remove-typist":
                named = request.POST.get("typist", "")
                typist = get_object_or_404(event.typists, pk=named[:18] if named.isdecimal() else 0)
                lifecycle.remove_typist(typist, request.user)
            case "replay":
                return redirect(lifecycle.replay_again(event))
            case "delete":
                lifecycle.delete(event, request.user)
                return redirect("events", request.project.slug)
            case _:
                raise Http404
    return redirect(event)


@project_view(READERS)
def event_download(request: ProjectRequest, pk: int, format_name: str) -> HttpResponseBase:
    event = get_object_or_404(request.project.events, pk=pk)
    if format_name not in record.FORMATS:
        raise Http404
    audit.record(request.project, request.user, "exported", f"{event.name}, as {format_name}")
    return download(record.export(event, format_name), record.file_name(event, format_name))
