"""The site as an ASGI application.

Django runs in a pool of threads, where its connections are reused.
The event loop in front stays free to put the crowd's requests in order, and for live events.
"""

from django.conf import settings
from starlette.routing import Router
from starlette.types import ASGIApp, Receive, Scope, Send

from crowdscribe.apps.events.live.application import live_role
from crowdscribe.platform.admission import Admission
from crowdscribe.platform.django_threads import Pages

THREADS = 16


def site(threads: int = THREADS) -> ASGIApp:
    pages = Admission(Pages(threads))
    # An event is held by one process, so where the `live` role runs, this one refuses sockets.
    sockets = Router() if settings.LIVE_URL else live_role()

    async def application(scope: Scope, receive: Receive, send: Send) -> None:
        await (sockets if scope["type"] == "websocket" else pages)(scope, receive, send)

    return application
