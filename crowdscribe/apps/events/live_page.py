"""Renders a page that opens its event's socket."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from crowdscribe.apps.events.tickets import SOCKET_PATH, Ticket


def render_live(
    request: HttpRequest, template: str, ticket: Ticket, context: dict[str, Any]
) -> HttpResponse:
    address = urlsplit(settings.LIVE_URL or settings.PUBLIC_URL or request.build_absolute_uri("/"))
    origin = f"{'wss' if address.scheme == 'https' else 'ws'}://{address.netloc}"
    connection = {"socket": origin + SOCKET_PATH, "ticket": ticket.signed()}
    response = render(request, template, context | connection)
    response.headers["Content-Security-Policy"] = (
        f"default-src 'self'; connect-src 'self' {origin}; base-uri 'none'; object-src 'none';"
        " frame-ancestors 'none'"
    )
    return response
