"""The ASGI application of the `live` role. Under `serve`, its socket stands beside the site."""

from django.db import DatabaseError, InterfaceError
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.routing import Route, Router, WebSocketRoute
from starlette.types import ASGIApp

from crowdscribe.apps.events.live import store
from crowdscribe.apps.events.live.sockets import LiveSockets
from crowdscribe.apps.events.models import Event
from crowdscribe.apps.events.tickets import SOCKET_PATH


def live_role() -> ASGIApp:
    return Router([WebSocketRoute(SOCKET_PATH, LiveSockets()), Route("/healthz", _health)])


async def _health(request: Request) -> PlainTextResponse:
    try:
        await store.in_thread(Event.objects.exists)
    except (DatabaseError, InterfaceError):
        return PlainTextResponse("the database does not answer", 503)
    return PlainTextResponse("ok")
