"""Every refusal has one shape: a sentence, and what is wrong with each field."""

import json
from collections import defaultdict
from typing import Any, NoReturn

from django.conf import settings
from django.core.exceptions import (
    PermissionDenied,
    RequestDataTooBig,
    SuspiciousOperation,
    TooManyFieldsSent,
    TooManyFilesSent,
)
from django.http import Http404, HttpRequest, JsonResponse
from django.http.multipartparser import MultiPartParserError
from django.template.defaultfilters import filesizeformat
from ninja import Field, NinjaAPI, Schema
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.parser import Parser

from crowdscribe.apps.accounts.throttle import Throttled
from crowdscribe.apps.jobs.outages import DISK, missing_service
from crowdscribe.errors import InputError

STATUSES = {
    400: "The request cannot be read.",
    401: "Send a valid token, in the header `Authorization: Bearer TOKEN`.",
    403: "Your role does not allow this.",
    404: "There is no such thing, or it is not yours to see.",
    413: "The request is too large.",
    422: "The request was understood, and refused. `detail` says why.",
    429: "Too many requests. `Retry-After` says how many seconds to wait.",
    503: "The database or the storage is away, or the disk is full. Try again.",
}
_UNREADABLE = (HttpError, SuspiciousOperation, MultiPartParserError)


class Problem(Schema):
    detail: str
    fields: dict[str, list[str]] = Field({}, description="What is wrong with each, if any is.")


class InvalidFields(InputError):
    def __init__(self, errors: dict[str, list[str]]) -> None:
        parts = (f"{name}: {own[0]}" if name else own[0] for name, own in errors.items())
        super().__init__(" ".join(parts))
        self.errors = {name: own for name, own in errors.items() if name}


def problem(error: Exception) -> JsonResponse:
    fields: dict[str, list[str]] = {}
    headers = {}
    if isinstance(error, ValidationError):
        error = _by_field(error)
    match error:
        case InputError():
            status, detail, fields = 422, str(error), getattr(error, "errors", {})
        case Throttled():
            status, detail, headers = 429, str(error), {"Retry-After": str(error.retry_after)}
        case AuthenticationError():
            status, detail, headers = 401, STATUSES[401], {"WWW-Authenticate": "Bearer"}
        case PermissionDenied():
            status, detail = 403, STATUSES[403]
        case Http404():
            status, detail = 404, STATUSES[404]
        case _ if isinstance(error.__cause__ or error, RequestDataTooBig):
            limit = filesizeformat(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
            status, detail = 413, f"{STATUSES[413]} Apart from files, it may be at most {limit}."
        case TooManyFieldsSent() | TooManyFilesSent():
            status, detail = 413, f"{STATUSES[413]} It has too many fields or files."
        case _ if missing_service(error) == DISK:
            status, detail, headers = 503, "The site's disk is full.", {"Retry-After": "60"}
        case _ if missing_service(error):
            status, detail, headers = 503, STATUSES[503], {"Retry-After": "5"}
        case _ if not isinstance(error, _UNREADABLE):
            raise error  # a fault of ours, for Django to log
        case _:
            status, detail = 400, f"{STATUSES[400]} {error.__cause__ or error}"
    return JsonResponse({"detail": detail, "fields": fields}, status=status, headers=headers)


def answer_with_problems(api: NinjaAPI) -> None:
    for kind in (Exception, Http404, HttpError, ValidationError):  # in place of ninja's own
        api.add_exception_handler(kind, lambda _, error: problem(error))  # type: ignore[arg-type]


def _by_field(error: ValidationError) -> InvalidFields:
    fields = defaultdict(list)
    for each in error.errors:
        place = [str(part) for part in each["loc"][1:] if part != "body"]
        fields[".".join(place) or "body"].append(f"{each['msg']}.")
    return InvalidFields(dict(fields))


class StorableJson(Parser):
    """Refuses what JSON can say and a database cannot hold."""

    def parse_body(self, request: HttpRequest) -> Any:
        body = json.loads(request.body, parse_constant=_refuse)
        text = json.dumps(body, ensure_ascii=False, allow_nan=False)
        if b"\\u0000" in text.encode().replace(b"\\\\", b""):
            _refuse("a null character")
        return body


def _refuse(what: str) -> NoReturn:
    raise ValueError(f"It holds {what}.")
