"""The API as a whole, and its OpenAPI schema."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from ninja import NinjaAPI
from ninja.operation import Operation

from crowdscribe.apps.accounts import access
from crowdscribe.apps.accounts.models import Role
from crowdscribe.apps.api import (
    batches,
    corpus,
    crowd,
    drafts,
    editor,
    events,
    experiments,
    pay,
    privacy,
    projects,
    prolific,
    review,
    speakers,
    spending,
    transfers,
)
from crowdscribe.apps.api.access import ANY_USER, BearerToken
from crowdscribe.apps.api.problems import STATUSES, Problem, StorableJson, answer_with_problems

_AUDIENCES = {
    None: "",
    access.READERS: "For the project's requesters and researchers.",
    access.REQUESTERS: "For the project's requesters.",
}
_SLUG = {"in": "path", "name": "slug", "required": True, "schema": {"type": "string"}}


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        return str(operation.view_func.__name__)


api = Api(
    title="crowdscribe",
    version="1",
    description="Everything that a requester or a researcher can do.",
    urls_namespace="api",
    openapi_url=None,  # `views` serves it, with the refusals added.
    auth=ANY_USER,
    parser=StorableJson(),
)
answer_with_problems(api)
api.add_router("", projects.top_router)
_TOPICS = (
    projects,
    corpus,
    speakers,
    drafts,
    privacy,
    transfers,
    batches,
    spending,
    review,
    editor,
    crowd,
    pay,
    prolific,
    experiments,
    events,
)
for topic in _TOPICS:
    api.add_router("/projects/{slug}", topic.router)


def operations() -> Iterator[tuple[Operation, frozenset[Role] | None]]:
    """Each with the roles that it admits. None is any user with a token."""
    for router in (projects.top_router, *(topic.router for topic in _TOPICS)):
        for view in router.path_operations.values():
            for operation in view.operations:
                (rule,) = operation.auth_callbacks
                assert isinstance(rule, BearerToken)
                yield operation, rule.roles


@cache
def schema() -> dict[str, Any]:
    whole: dict[str, Any] = api.get_openapi_schema(path_prefix="/api/v1/")
    whole["components"]["schemas"]["Problem"] = Problem.model_json_schema()
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Problem"}}}
    # A request that is too large or unreadable may be stopped before it reaches the API.
    or_text = content | {"text/plain": {"schema": {"type": "string"}}}
    whole["components"]["responses"] = {
        f"Status{status}": {
            "description": meaning,
            "content": or_text if status in (400, 413) else content,
        }
        for status, meaning in STATUSES.items()
    }
    roles_of = {api.get_openapi_operation_id(one): roles for one, roles in operations()}
    for path, methods in whole["paths"].items():
        for details in methods.values():
            if "{slug}/" in path:  # The access check reads it, so no operation has to.
                details["parameters"].insert(0, _SLUG)
            audience = _AUDIENCES[roles_of[details["operationId"]]]
            details["description"] = f"{details.get('description', '')} {audience}".strip()
            details["summary"] = details["summary"].capitalize()
            details["responses"] = {str(code): own for code, own in details["responses"].items()}
            for status in STATUSES:
                details["responses"][str(status)] = {
                    "$ref": f"#/components/responses/Status{status}"
                }
    return whole
