"""The site as an ASGI application.

Django runs in a pool of threads, where its downloads stream and its connections are reused.
The event loop in front stays free for the sockets of live events.
"""

from typing import cast

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from starlette.routing import Router
from starlette.types import ASGIApp, Receive, Scope, Send

_pages = cast(ASGIApp, WSGIMiddleware(get_wsgi_application(), workers=16))  # type: ignore[arg-type]

from crowdscribe.apps.events.live.application import live_role  # noqa: E402 (Django is now set up.)

# An event is held by one process, so where the `live` role runs, this one refuses sockets.
_sockets = Router() if settings.LIVE_URL else live_role()


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    await (_sockets if scope["type"] == "websocket" else _pages)(scope, receive, send)
