"""Public links: the requester's pages for them, and a stranger's way in."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crowdscribe.accounts.access import REQUESTERS, ProjectRequest, project_view
from crowdscribe.accounts.models import User
from crowdscribe.accounts.pages import bound
from crowdscribe.accounts.throttle import Rate, address_of
from crowdscribe.hits.forms import ArrivalForm
from crowdscribe.hits.models import Marketplace, PublicLink, Visit
from crowdscribe.hits.settings_form import PublicLinkForm, preset_link
from crowdscribe.hits.transcribers import start_visit
from crowdscribe.hits.worker_access import remember, remembered_visit

ARRIVALS = Rate("visits by a public link", times=100, seconds=600)


@project_view(REQUESTERS)
def links(request: ProjectRequest) -> HttpResponse:
    context = {
        "links": request.project.public_links.annotate(Count("visits")).order_by("-pk"),
        "marketplaces": Marketplace.choices,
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
    visit = remembered_visit(request, slug)
    if visit and visit.link == link and given_id in ("", visit.transcriber.external_id):
        return redirect("work", slug)
    if not link.active:
        return render(request, "hits/link_gone.html", status=404)
    form = ArrivalForm(bound(request), initial={"external_id": given_id})
    if not link.consent:
        del form.fields["agreed"]
    is_member = isinstance(request.user, User) and request.user.role_in(link.project) is not None
    if form.is_valid() and not is_member:
        ARRIVALS.spend(address_of(request))
        remember(request, start_visit(link, form.cleaned_data["external_id"]))
        return redirect("work", slug)
    return render(request, "hits/arrive.html", {"link": link, "form": form, "is_member": is_member})


@login_not_required
def resume_visit(request: HttpRequest, token: str) -> HttpResponse:
    """A visitor's own secret link, for another device or another day."""
    visit = Visit.objects.select_related("link__project").filter(token=token).first()
    if visit is None:
        return render(request, "hits/link_gone.html", status=404)
    remember(request, visit)
    return redirect("work", visit.link.project.slug)
