"""Who may open a transcriber's pages: a member who types, or a visitor from a public link."""

from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase

from crowdscribe.accounts.access import TYPISTS, ProjectRequest, View, project_view
from crowdscribe.accounts.compiled_queries import compiled
from crowdscribe.accounts.models import Role
from crowdscribe.hits.models import Assignment, Transcriber, Visit


class WorkerRequest(ProjectRequest):
    visit: Visit | None


def remember(request: HttpRequest, visit: Visit) -> None:
    request.session.cycle_key()
    request.session[f"visit:{visit.link.project.slug}"] = visit.token


@compiled
def _visits(token: str) -> QuerySet[Visit]:
    return Visit.objects.select_related("link__project", "transcriber").filter(token=token)


def remembered_visit(request: HttpRequest, slug: str) -> Visit | None:
    token = request.session.get(f"visit:{slug}")
    return next(iter(_visits(token)), None) if token else None


def worker_view(view: View) -> View:
    for_members = project_view(TYPISTS)(view)

    @login_not_required
    @wraps(view)
    def checked(request: WorkerRequest, slug: str, **arguments: Any) -> HttpResponseBase:
        request.visit = visit = remembered_visit(request, slug)
        signed_in = request.user.is_authenticated
        if visit and not (signed_in and request.user.role_in(visit.link.project)):
            request.project, request.role = visit.link.project, Role.TRANSCRIBER
            visit.transcriber.project = request.project
            return view(request, **arguments)
        request.visit = None
        if not signed_in:
            return redirect_to_login(request.get_full_path())
        return for_members(request, slug, **arguments)

    return checked


def own_transcriber(request: WorkerRequest) -> Transcriber | None:
    """None for a member who has not started yet."""
    if request.visit:
        return request.visit.transcriber
    return request.project.transcribers.filter(user=request.user).first()


def own_assignments(request: WorkerRequest) -> QuerySet[Assignment]:
    if request.visit:
        return request.visit.assignments.all()
    return Assignment.objects.filter(
        transcriber__project=request.project, transcriber__user=request.user
    )


@compiled
def _assignments(pk: int) -> QuerySet[Assignment]:
    return Assignment.objects.select_related("batch", "clip", "transcriber").filter(pk=pk)


def own_assignment(request: WorkerRequest, pk: int) -> Assignment:
    for assignment in _assignments(pk):
        if _owns(request, assignment):
            assignment.visit = request.visit
            assignment.batch.project = assignment.transcriber.project = request.project
            return assignment
    raise Http404


def _owns(request: WorkerRequest, assignment: Assignment) -> bool:
    if request.visit:
        return assignment.visit_id == request.visit.pk
    transcriber = assignment.transcriber
    return (transcriber.project_id, transcriber.user_id) == (request.project.pk, request.user.pk)
