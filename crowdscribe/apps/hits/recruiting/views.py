"""Public links: the requester's pages for them, and a stranger's way in."""

import re

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crowdscribe.apps.accounts.access import REQUESTERS, ProjectRequest, project_view
from crowdscribe.apps.accounts.models import User
from crowdscribe.apps.accounts.throttle import Rate, address_of
from crowdscribe.apps.common.pages import bound
from crowdscribe.apps.hits.default_texts import for_reader
from crowdscribe.apps.hits.models import Batch, Marketplace, PublicLink, Transcriber, Visit
from crowdscribe.apps.hits.recruiting.link_form import PublicLinkForm, preset_link
from crowdscribe.apps.hits.recruiting.transcribers import start_visit
from crowdscribe.apps.hits.signals import arriving
from crowdscribe.apps.hits.work.access import remember, remembered_visit, visits_held
from crowdscribe.apps.hits.work.assignments import release_unstarted
from crowdscribe.apps.hits.work.forms import ArrivalForm
from crowdscribe.apps.hits.work.lobby import newcomers_test
from crowdscribe.errors import InputError

ARRIVALS = Rate("visits by a public link", times=100, seconds=600)
# The parameters that name the study, and one person's turn at it: Prolific's, then Connect's.
STUDY_PARAMETERS = ["STUDY_ID", "projectId"]
SESSION_PARAMETERS = ["SESSION_ID", "assignmentId"]


@project_view(REQUESTERS)
def links(request: ProjectRequest) -> HttpResponse:
    launched = request.project.batches.filter(imported=False).exclude(state=Batch.State.CLOSED)
    context = {
        "links": request.project.public_links.annotate(Count("visits")).order_by("-pk"),
        "marketplaces": Marketplace.choices,
        "opened": launched.exclude(audience=Batch.Audience.MEMBERS).order_by("pk"),
        "reachable": bool(settings.PUBLIC_URL),
    }
    return render(request, "hits/links.html", context)


@project_view(REQUESTERS)
def new_link(request: ProjectRequest) -> HttpResponse:
    marketplace = request.GET.get("marketplace", Marketplace.OTHER)
    if marketplace not in Marketplace.values:
        raise Http404
    return _edit(request, preset_link(request.project, Marketplace(marketplace)))


@project_view(REQUESTERS)
def edit_link(request: ProjectRequest, pk: int) -> HttpResponse:
    return _edit(request, get_object_or_404(request.project.public_links, pk=pk))


def _edit(request: ProjectRequest, link: PublicLink) -> HttpResponse:
    form = PublicLinkForm(link, bound(request))
    if form.is_valid():
        form.save()
        return redirect("links", request.project.slug)
    return render(request, "hits/link_form.html", {"form": form, "link": link})


@project_view(REQUESTERS)
@require_POST
def switch_link(request: ProjectRequest, pk: int) -> HttpResponse:
    link = get_object_or_404(request.project.public_links, pk=pk)
    link.active = "on" in request.POST
    link.save(update_fields=["active"])
    if not link.active:
        messages.success(request, "Nobody new can come by that link. Those at work can finish.")
    return redirect("links", request.project.slug)


@login_not_required
def arrive(request: HttpRequest, token: str) -> HttpResponse:
    link = PublicLink.objects.select_related("project").filter(token=token).first()
    if link is None:
        return render(request, "hits/link_gone.html", status=404)
    slug, given_id = link.project.slug, request.GET.get(link.id_parameter, "").strip()
    study, session = _named(request, STUDY_PARAMETERS), _named(request, SESSION_PARAMETERS)
    if visit := _visit_to_resume(request, link, given_id, study, session):
        if visit != remembered_visit(request, slug):
            remember(request, visit)
        return redirect("work", slug)
    if not link.active:
        return render(request, "hits/link_gone.html", status=404)
    form = ArrivalForm(link, bound(request), given_id)
    is_member = isinstance(request.user, User) and request.user.role_in(link.project) is not None
    if form.is_valid() and not is_member:
        ARRIVALS.spend(address_of(request))
        try:
            person = form.cleaned_data["external_id"]
            arriving.send(Visit, link=link, external_id=person, session_id=session)
            _begin(request, start_visit(link, person, link.own_study or study, session))
            return redirect("work", slug)
        except InputError as refusal:
            form.add_error("external_id", str(refusal))
    known = visits_held(request, slug).filter(transcriber__external_id__iexact=given_id).last()
    context = {
        "link": link,
        "consent": for_reader(link.consent),
        "test": newcomers_test(known.transcriber if known else Transcriber(project=link.project)),
        "form": form,
        "is_member": is_member,
    }
    return render(request, "hits/arrive.html", context)


def _named(request: HttpRequest, parameters: list[str]) -> str:
    """Empty also for a placeholder that the marketplace did not fill in."""
    given = (request.GET.get(name, "").strip() for name in parameters)
    return next((one for one in given if re.fullmatch(r"[A-Za-z0-9_-]{1,100}", one)), "")


def _visit_to_resume(
    request: HttpRequest, link: PublicLink, given_id: str, study: str, session: str
) -> Visit | None:
    """This browser's latest by the link, unless the address names another person or turn."""
    given = {
        "transcriber__external_id": given_id.lower() if link.for_prolific else given_id,
        "study_id": link.own_study or study,
        "session_id": session,
    }
    own = visits_held(request, link.project.slug).filter(link=link)
    return own.filter(**{name: value for name, value in given.items() if value}).last()


def _begin(request: HttpRequest, visit: Visit) -> None:
    earlier = visits_held(request, visit.link.project.slug).filter(transcriber=visit.transcriber)
    visit.earlier.set(earlier)
    release_unstarted(visit.transcriber.assignments.filter(visit__in=earlier))
    remember(request, visit)


@login_not_required
def resume_visit(request: HttpRequest, token: str) -> HttpResponse:
    """A visitor's own secret link, for another device or another day."""
    visit = Visit.objects.select_related("link__project").filter(token=token).first()
    if visit is None:
        return render(request, "hits/link_gone.html", status=404)
    remember(request, visit)
    slug, clip = visit.link.project.slug, request.GET.get("clip", "")
    return (
        redirect("answer", slug, clip)
        if clip.isascii() and clip.isdecimal()
        else redirect("work", slug)
    )
