"""What the operations have in common: pages, ids, jobs and files."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Annotated, Any, Generic, TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpRequest
from ninja import Field, Schema

from crowdscribe.apps.accounts.models import Role
from crowdscribe.apps.exchange.tasks import read_import
from crowdscribe.apps.jobs.models import Job, Status
from crowdscribe.apps.privacy.notes import hidden_note
from crowdscribe.apps.privacy.rules import hides_anything

Item = TypeVar("Item")
Row = TypeVar("Row", bound=Model)

MAX_PAGE = 1000
Id = Annotated[int, Field(ge=1, le=2**53)]


class Paging(Schema):
    limit: int = Field(100, ge=1, le=MAX_PAGE, description="How many to give.")
    offset: int = Field(0, ge=0, le=10**9, description="How many to pass over.")

    def filters(self, *besides: str) -> dict[str, Any]:
        """A subclass's fields that were given, for `QuerySet.filter`."""
        return self.model_dump(exclude={"limit", "offset", *besides}, exclude_none=True)


class Page(Schema, Generic[Item]):
    items: list[Item]
    count: int = Field(description="Of all the pages together.")
    next: str | None = Field(description="The path of the next page, if there is one.")


def page(
    request: HttpRequest,
    paging: Paging,
    rows: QuerySet[Row],
    show: Callable[[list[Row]], Iterable[object]] = list,
) -> dict[str, Any]:
    """`show` turns a page's rows into its items, for those that need more than the row."""
    count, end = rows.count(), paging.offset + paging.limit
    query = request.GET.copy()
    query["offset"] = str(end)
    return {
        "items": list(show(list(rows[paging.offset : end]))),
        "count": count,
        "next": f"{request.get_full_path().partition('?')[0]}?{query.urlencode()}"
        if end < count
        else None,
    }


class JobOut(Schema):
    id: int
    kind: str
    status: Status
    activity: str
    share_done: float = Field(description="From 0 to 1.")
    error: str
    finished_at: datetime | None

    @staticmethod
    def resolve_share_done(job: Job) -> float:
        return job.share_done()

    @staticmethod
    def resolve_error(job: Job, context: dict[str, Any]) -> str:
        """It may quote a file's name or its rows, as they were before anything was hidden."""
        request = context["request"]
        if not job.error or request.role == Role.REQUESTER or not hides_anything(request.project):
            return job.error
        if job.kind == read_import.name:
            return "The import failed. A requester can read why."
        return hidden_note(request.project, job.error)


def a_file(description: str, media_type: str = "application/octet-stream") -> dict[str, Any]:
    """For `openapi_extra`, on an operation that answers with a file."""
    content = {media_type: {"schema": {"type": "string", "format": "binary"}}}
    return {"responses": {200: {"description": description, "content": content}}}
