"""Who may open a transcriber's pages: a member who types, or a visitor from a public link."""

from collections.abc import Sequence
from functools import cache, wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase

from crowdscribe.apps.accounts.access import TYPISTS, ProjectRequest, View, project_view
from crowdscribe.apps.accounts.models import Project, Role, at_address
from crowdscribe.apps.accounts.secret_links import link_digest
from crowdscribe.apps.common.prepared import Argument, PreparedObjects
from crowdscribe.apps.hits.models import Assignment, Transcriber, Visit, Withdrawal

_LARGEST_ID = 2**63 - 1
_VISIT = PreparedObjects(
    Visit.objects.filter(token__digest=Argument("digest")), "link__project", "transcriber"
)


class WorkerRequest(ProjectRequest):
    visit: Visit | None
    removed: bool  # They have worked here, and their role now lets them work no more.


def remember(request: HttpRequest, visit: Visit) -> None:
    """Make it this browser's visit. The same person's others stay open, and nobody else's do."""
    slug = visit.link.project.slug
    held = visits_held(request, slug).filter(transcriber=visit.transcriber_id)
    pks = {visit.pk, *(one.pk for one in [*held, *visit.earlier.all()])}
    request.session.cycle_key()
    request.session[f"visit:{slug}"] = visit.token
    request.session[f"visits:{slug}"] = sorted(pks)


def remembered_visit(request: HttpRequest, slug: str) -> Visit | None:
    token = request.session.get(f"visit:{slug}") or _carried_over(request, slug)
    if not token:
        return None
    return next(iter(_VISIT(digest=link_digest(token))), None)


def _carried_over(request: HttpRequest, slug: str) -> str | None:
    """The token of a visit that began at the project's former address."""
    session = request.session
    others = [key.removeprefix("visit:") for key in session.keys() if key.startswith("visit:")]  # noqa: SIM118
    if others and (moved := Project.objects.filter(slug=slug, former_slug__in=others).first()):
        for kind in ("visit", "visits"):
            session[f"{kind}:{slug}"] = session.get(f"{kind}:{moved.former_slug}", [])
    return session.get(f"visit:{slug}")


def visits_held(request: HttpRequest, slug: str) -> QuerySet[Visit]:
    """Those that this browser began, or opened by a secret link. An id alone proves nothing."""
    visit = remembered_visit(request, slug)
    if visit is None:
        return Visit.objects.none()
    return visit.transcriber.visits.filter(
        pk__in=[visit.pk, *request.session.get(f"visits:{slug}", [])]
    )


def worker_view(view: View) -> View:
    for_members = project_view(TYPISTS)(view)

    @login_not_required
    @wraps(view)
    def checked(request: WorkerRequest, slug: str, **arguments: Any) -> HttpResponseBase:
        request.removed = False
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


def earner_view(view: View) -> View:
    """As `worker_view`, and for those who were removed too: their pay is still theirs."""
    for_workers = worker_view(view)

    @wraps(for_workers)
    def checked(request: WorkerRequest, slug: str, **arguments: Any) -> HttpResponseBase:
        try:
            return for_workers(request, slug, **arguments)
        except (Http404, PermissionDenied):
            if request.visit or getattr(request, "role", None) in TYPISTS:
                raise  # They were let in, and the view itself refused.
            own = Transcriber.objects.filter(user=request.user, project__deleted=False)
            former = own.select_related("project").filter(at_address(slug, "project__")).first()
            if former is None:
                raise
        request.project, request.removed = former.project, True
        request.role = request.user.role_in(former.project) or Role.TRANSCRIBER
        return view(request, **arguments)

    return checked


def own_transcriber(request: WorkerRequest) -> Transcriber | None:
    """None for a member who has not started yet."""
    if request.visit:
        return request.visit.transcriber
    return request.project.transcribers.filter(user=request.user).first()


def own_visits(request: WorkerRequest) -> QuerySet[Visit]:
    return visits_held(request, request.project.slug) if request.visit else Visit.objects.none()


def owns_whole_record(request: WorkerRequest) -> bool:
    """Whether all that was done under this name or id is known to be theirs."""
    if not request.visit:
        return True
    person, own = request.visit.transcriber, own_visits(request)
    others = person.visits.exclude(pk__in=own), person.assignments.exclude(visit__in=own)
    return not any(rows.exists() for rows in others)


def own_assignments(request: WorkerRequest) -> QuerySet[Assignment]:
    if request.visit:
        return Assignment.objects.filter(visit__in=own_visits(request))
    return Assignment.objects.filter(
        transcriber__project=request.project, transcriber__user=request.user
    )


@cache
def _assignment_with(*related: str) -> PreparedObjects[Assignment]:
    return PreparedObjects(Assignment.objects.filter(pk=Argument("pk")), "transcriber", *related)


def own_assignment(
    request: WorkerRequest, pk: int, related: Sequence[str] = ("batch", "clip")
) -> Assignment:
    assignment = next(iter(_assignment_with(*related)(pk=min(pk, _LARGEST_ID))), None)
    if not (assignment and _owns(request, assignment)):
        raise Http404
    if request.visit and request.visit.pk == assignment.visit_id:
        assignment.visit = request.visit
    assignment.transcriber.project = request.project
    if "batch" in related:
        assignment.batch.project = request.project
    return assignment


def own_withdrawal(request: WorkerRequest, pk: int) -> Withdrawal | None:
    """What is left of their assignment, if its clip has been deleted."""
    found = Withdrawal.objects.select_related("transcriber").filter(turn=pk).order_by("-pk")
    return next((one for one in found if _owns(request, one)), None)


def _owns(request: WorkerRequest, turn: Assignment | Withdrawal) -> bool:
    if request.visit:
        current = turn.visit_id == request.visit.pk
        return current or own_visits(request).filter(pk=turn.visit_id or 0).exists()
    transcriber = turn.transcriber
    return (transcriber.project_id, transcriber.user_id) == (request.project.pk, request.user.pk)
