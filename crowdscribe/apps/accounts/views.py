from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from crowdscribe.apps.accounts import first_administrator, membership
from crowdscribe.apps.accounts.access import REQUESTERS, ProjectRequest, UserRequest, project_view
from crowdscribe.apps.accounts.forms import EmailForm, InvitationForm, ProjectForm, SignUpForm
from crowdscribe.apps.accounts.models import Project, Role, User
from crowdscribe.apps.accounts.throttle import Rate, address_of
from crowdscribe.apps.common.pages import bound, paged, showing_refusal
from crowdscribe.errors import InputError

# A class or an office shares one address.
JOINS_FROM_ADDRESS = Rate("joining from an address", 200, 3600)
EMAIL_CHANGES = Rate("change of email address", 10, 3600)


def projects(request: UserRequest) -> HttpResponse:
    rows = [(project, request.user.role_in(project)) for project in request.user.projects()]
    left = Project.objects.filter(transcribers__user=request.user).exclude(
        pk__in=[project.pk for project, _role in rows]
    )
    return render(request, "accounts/projects.html", {"rows": rows, "left": left})


@translation.override("en")
def new_project(request: UserRequest) -> HttpResponse:
    if not request.user.can_create_projects:
        raise PermissionDenied
    form = ProjectForm(bound(request))
    if form.is_valid():
        return redirect(membership.create_project(form.instance, request.user))
    return render(request, "accounts/new_project.html", {"form": form})


def email(request: UserRequest) -> HttpResponse:
    if request.method == "POST":
        EMAIL_CHANGES.spend(request.user.pk)
    form = EmailForm(bound(request), instance=request.user)
    if form.is_valid():
        form.save()
        messages.success(request, _("Your email address was saved."))
        return redirect("projects")
    return render(request, "accounts/email.html", {"form": form})


@project_view(REQUESTERS)
def audit_trail(request: ProjectRequest) -> HttpResponse:
    entries, chosen = request.project.audit_entries.all(), request.GET.get("action")
    context = {
        "actions": entries.order_by("action").values_list("action", flat=True).distinct(),
        "chosen": chosen,
        "page": paged(
            request, (entries.filter(action=chosen) if chosen else entries).order_by("-pk")
        ),
    }
    return render(request, "accounts/audit.html", context)


@project_view(REQUESTERS)
def people(request: ProjectRequest) -> HttpResponse:
    project = request.project
    form = InvitationForm(bound(request), initial={"role": Role.TRANSCRIBER})
    if form.is_valid():
        membership.invite(project, form.cleaned_data["role"], request.user)
        return redirect("people", project.slug)
    members = project.memberships.select_related("user").order_by("role", "user__username")
    context = {
        "form": form,
        "invitations": membership.open_invitations().filter(project=project).order_by("-pk"),
        "page": paged(request, members),
    }
    return render(request, "accounts/people.html", context)


@project_view(REQUESTERS)
@require_POST
def revoke_invitation(request: ProjectRequest, pk: int) -> HttpResponse:
    membership.revoke(get_object_or_404(request.project.invitations, pk=pk), request.user)
    messages.success(request, "That link no longer works.")
    return redirect("people", request.project.slug)


@project_view(REQUESTERS)
@require_POST
def remove_member(request: ProjectRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(request.project.memberships, pk=pk)
    with showing_refusal(request):
        membership.remove(member, request.user)
        messages.success(request, f"{member.user} has left the project. Their answers stay.")
    if member.user == request.user:
        return redirect("projects")
    return redirect("people", request.project.slug)


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = membership.open_invitations().filter(token=token).first()
    if invitation is None:
        return render(request, "accounts/invitation_gone.html", status=404)
    if request.method == "POST":
        JOINS_FROM_ADDRESS.spend(address_of(request))
    known = request.user if isinstance(request.user, User) else None
    form = SignUpForm(bound(request))
    if request.method == "POST" and (known or form.is_valid()):
        try:
            with transaction.atomic():
                user = known or form.save()
                membership.accept(invitation, user)
        except InputError:
            return render(request, "accounts/invitation_gone.html", status=404)
        login(request, user)
        return redirect(invitation.project)
    return render(request, "accounts/join.html", {"invitation": invitation, "form": form})


@login_not_required
def make_first_administrator(request: HttpRequest, token: str) -> HttpResponse:
    if not first_administrator.accepts(token):
        raise Http404
    form = SignUpForm(bound(request), instance=User(is_staff=True, is_superuser=True))
    if form.is_valid():
        login(request, form.save())
        return redirect("projects")
    return render(request, "accounts/first_administrator.html", {"form": form})
