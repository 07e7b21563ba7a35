"""What the views of every app do alike: forms, long lists, refusals and downloads."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict, StreamingHttpResponse
from django.utils.http import content_disposition_header

from crowdscribe.errors import InputError

Row = TypeVar("Row")

PAGE_SIZE = 50


def bound(request: HttpRequest) -> QueryDict | None:
    """A form's data: None unless it was posted, even empty."""
    return request.POST if request.method == "POST" else None


def site_address(request: HttpRequest) -> str:
    """The start of a link that is sent to someone."""
    return settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")


def paged(
    request: HttpRequest, rows: QuerySet[Any, Row] | Sequence[Row], size: int = PAGE_SIZE
) -> Page[Row]:
    return Paginator(rows, size).get_page(request.GET.get("page"))


@contextmanager
def showing_refusal(request: HttpRequest) -> Iterator[None]:
    """When a rule of the domain says no, the next page says why."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))


def receipt(page: HttpResponse) -> HttpResponse:
    """Marks a page that says, as a redirect does, that its form was acted on."""
    page.is_receipt = True  # type: ignore[attr-defined]
    return page


def download(chunks: Iterable[str] | Iterable[bytes], file_name: str) -> StreamingHttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=file_name)
    headers = {"Content-Type": "application/octet-stream", "Content-Disposition": disposition}
    return StreamingHttpResponse(chunks, headers=headers)
