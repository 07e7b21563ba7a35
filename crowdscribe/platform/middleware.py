"""Guards that apply to every request."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import filesizeformat
from django.utils.deprecation import MiddlewareMixin

from crowdscribe.accounts.throttle import Throttled

Handler = Callable[[HttpRequest], HttpResponse]

POLICY = "default-src 'self'; base-uri 'none'; object-src 'none'; frame-ancestors 'none'"


def content_security_policy(get_response: Handler) -> Handler:
    def add_policy(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return add_policy


def refuse_large_requests(get_response: Handler) -> Handler:
    def check_length(request: HttpRequest) -> HttpResponse:
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > settings.MAX_UPLOAD_BYTES:
            message = f"An upload may be at most {filesizeformat(settings.MAX_UPLOAD_BYTES)}."
            return HttpResponse(message, status=413, content_type="text/plain; charset=utf-8")
        return get_response(request)

    return check_length


class AnswerThrottled(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Throttled):
            return None
        response = render(request, "429.html", {"seconds": error.retry_after}, status=429)
        response.headers["Retry-After"] = error.retry_after
        return response
