"""Django in a pool of threads, for an event loop to call."""

import asyncio
from contextlib import closing
from io import BytesIO
from typing import Any, cast

from a2wsgi.wsgi import WSGIMiddleware, build_environ
from django.core.wsgi import get_wsgi_application
from starlette.responses import Response
from starlette.types import Receive, Scope, Send


class Pages:
    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._django = cast(Any, get_wsgi_application())
        self._streaming: Any = WSGIMiddleware(self._django, workers=threads)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Uploads and downloads stream."""
        await self._streaming(scope, receive, send)

    async def whole_reply(self, scope: Scope, body: bytes) -> Response:
        """For small ones. Streaming would pass between the thread and the loop five times."""
        environ = build_environ(scope, BytesIO(body))  # type: ignore[arg-type]
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._streaming.executor, self._reply, environ)

    def _reply(self, environ: object) -> Response:
        reply = Response()

        def start(status: str, headers: list[tuple[str, str]]) -> None:
            reply.status_code = int(status[:3])
            reply.raw_headers = [
                (name.lower().encode("latin-1"), value.strip().encode("latin-1"))
                for name, value in headers
            ]

        with closing(self._django(environ, start)) as content:
            reply.body = b"".join(content)
        return reply
