"""Who may open what. Every page of a project goes through `project_view`."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import translation

from crowdscribe.apps.accounts.models import Membership, Project, Role, User, at_address
from crowdscribe.apps.common.prepared import Argument, PreparedObjects

View = Callable[..., HttpResponseBase]

REQUESTERS = frozenset({Role.REQUESTER})
READERS = frozenset({Role.REQUESTER, Role.RESEARCHER})
TYPISTS = frozenset({Role.REQUESTER, Role.TRANSCRIBER})
MEMBERS = frozenset(Role)

_MEMBERSHIP = PreparedObjects(
    Membership.objects.filter(at_address(Argument("slug"), "project__"), user=Argument("user")),
    "project",
)


class UserRequest(HttpRequest):
    """A request from someone who has signed in."""

    user: User


class ProjectRequest(UserRequest):
    project: Project
    role: Role


def _project_and_role(user: User, slug: str) -> tuple[Project, Role]:
    if not user.is_superuser:  # Their membership alone decides, so one query finds both.
        for membership in _MEMBERSHIP(user=user.pk, slug=slug):
            return membership.project, Role(membership.role)
        raise Http404
    project = get_object_or_404(Project, at_address(slug))
    if role := user.role_in(project):
        return project, role
    raise Http404


def project_view(roles: frozenset[Role]) -> Callable[[View], View]:
    """Find the project in the address, and admit only these of its roles.

    An outsider gets a 404, and so does not learn that the project exists.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: ProjectRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            request.project, request.role = _project_and_role(request.user, slug)
            if request.role not in roles:
                raise PermissionDenied
            if Role.TRANSCRIBER in roles:
                return view(request, **arguments)
            with translation.override("en"):  # Only transcribers' pages are translated.
                return view(request, **arguments)

        return checked

    return decorate
