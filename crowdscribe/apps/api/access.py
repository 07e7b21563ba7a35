"""Who may call what. The check comes before anything in the request is read."""

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja.security import HttpBearer

from crowdscribe.apps.accounts import access
from crowdscribe.apps.accounts.models import Project, Role, at_address
from crowdscribe.apps.accounts.throttle import Rate
from crowdscribe.apps.api.models import Token
from crowdscribe.apps.api.tokens import token_of

CALLS = Rate("API calls", times=1200, seconds=60)


class BearerToken(HttpBearer):
    """Admits a token's user: to a project's operations, only with one of these roles in it."""

    def __init__(self, roles: frozenset[Role] | None = None) -> None:
        super().__init__()
        self.roles = roles

    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        found = token_of(token)
        if found:
            CALLS.spend(found.user_id)
            request.user = found.user
            if self.roles is not None and request.resolver_match:
                slug = request.resolver_match.kwargs["slug"]
                project = get_object_or_404(Project, at_address(slug))
                role = found.user.role_in(project)
                if role is None:
                    raise Http404  # An outsider does not learn that the project exists.
                if role not in self.roles:
                    raise PermissionDenied
                vars(request).update(project=project, role=role)
        return found


ANY_USER = BearerToken()
READERS = BearerToken(access.READERS)
REQUESTERS = BearerToken(access.REQUESTERS)
