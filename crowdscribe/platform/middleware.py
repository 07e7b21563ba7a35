"""Guards that apply to every request."""

import logging
import sys
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.db import Error
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.template.defaultfilters import filesizeformat
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.views import defaults

from crowdscribe.apps.accounts.models import User
from crowdscribe.apps.accounts.throttle import Throttled
from crowdscribe.apps.jobs.outages import DISK, missing_service
from crowdscribe.platform import disk

logger = logging.getLogger(__name__)

Handler = Callable[[HttpRequest], HttpResponse]

POLICY = "default-src 'self'; base-uri 'none'; object-src 'none'; frame-ancestors 'none'"
PROBES = ("/healthz", "/metrics")
SECONDS_AFTER_OUTAGE = 5


def plain(text: str, status: int = 200) -> HttpResponse:
    return HttpResponse(text + "\n", status=status, content_type="text/plain; charset=utf-8")


def log_requests(get_response: Handler) -> Handler:
    def timed(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = get_response(request)
        if request.path not in PROBES:
            # The route, not the path: links carry secrets.
            route = request.resolver_match.route if request.resolver_match else "?"
            spent = 1000 * (time.perf_counter() - started)
            logger.info("%s /%s %s %.0f ms", request.method, route, response.status_code, spent)
        return response

    return timed


def protective_headers(get_response: Handler) -> Handler:
    def add_headers(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        # Transcripts must not stay on a shared computer after signing out.
        response.headers.setdefault("Cache-Control", "private, no-store")
        return response

    return add_headers


def refuse_unreadable_requests(get_response: Handler) -> Handler:
    def check(request: HttpRequest) -> HttpResponse:
        # PostgreSQL cannot even search for this character.
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return plain("An address may not hold a null character.", 400)
        length = request.headers.get("Content-Length", "")
        size = int(length[:20]) if length.isdecimal() else 0
        if size > settings.MAX_UPLOAD_BYTES:
            return _too_large(request, "An upload", settings.MAX_UPLOAD_BYTES)
        if size > settings.DATA_UPLOAD_MAX_MEMORY_SIZE and not _may_upload(request):
            return _too_large(request, "A request", settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
        return get_response(request)

    return check


def _too_large(request: HttpRequest, what: str, limit: int) -> HttpResponse:
    detail = f"{what} may be at most {filesizeformat(limit)}."
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": detail, "fields": {}}, status=413)
    return plain(detail, 413)


def _may_upload(request: HttpRequest) -> bool:
    """Django puts a form's files on the disk before any view can ask who sent them."""
    if request.path.startswith("/api/"):
        return True  # It checks the token before it reads the body.
    return isinstance(request.user, User) and request.user.can_upload


class AskToWait(MiddlewareMixin):
    """Answers for the errors that time will mend."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Throttled):
            response = render(request, "429.html", {"seconds": error.retry_after}, status=429)
            response.headers["Retry-After"] = error.retry_after
            return response
        return unavailable(error)


class RequireSignIn(LoginRequiredMiddleware):
    """Most requests first meet the database here, where `AskToWait` cannot see it fail."""

    def process_view(self, *arguments: Any) -> HttpResponseBase | None:
        try:
            return super().process_view(*arguments)
        except Error as error:
            if response := unavailable(error):
                return response
            raise


def server_error(request: HttpRequest) -> HttpResponse:
    """Middleware meets a full disk too, as it takes in an upload or saves a session."""
    error = sys.exception()
    return (isinstance(error, Exception) and unavailable(error)) or defaults.server_error(request)


def unavailable(error: Exception) -> HttpResponse | None:
    service = missing_service(error)
    if service is None:
        return None
    logger.warning("A request needed the %s: %s", service, error)
    if service == DISK and isinstance(error, Error):
        disk.note_refused_write()
    # Without the request, whose user is in the database.
    page = render_to_string("disk_full.html" if service == DISK else "503.html")
    return HttpResponse(page, status=503, headers={"Retry-After": SECONDS_AFTER_OUTAGE})
