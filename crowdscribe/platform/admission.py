"""Puts the workbench's requests in order, and turns new work away when they wait too long.

Python's threads share a core, so letting a whole crowd in at once would only make every request
slow, and hold the database's locks for longer. A few run at a time, and answers go first.
"""

import asyncio
import logging
import re
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from enum import Enum
from typing import NamedTuple

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from crowdscribe.apps.hits.work.busy import BUSY
from crowdscribe.platform.django_threads import Pages
from crowdscribe.platform.shared_moment import SharedMoment

logger = logging.getLogger(__name__)

AT_A_TIME = 3  # One runs while the others wait for the database.
TURN_SECONDS = 0.05  # A request that takes longer is likely waiting for something. Another starts.
# Seconds that a request has waited. Those who are not yet working are the first to be turned away.
FULL_AFTER, BUSY_AFTER = 0.25, 0.5
SECONDS_TO_STAY_AWAY = 5
SECONDS_BETWEEN_WARNINGS = 60
LARGEST_BODY = 64 * 1024  # One that is larger goes straight to Django, which has the limits.

_WORKBENCH = re.compile(r"/projects/[^/]+/work/(?:(?P<clip>\d+)/(?:(?P<part>[a-z]+)/)?)?")

last_busy = SharedMoment()


class Line(Enum):
    """Its value is the seconds by which later requests may overtake."""

    ANSWERS = 0
    CLIPS = 5
    LOBBY = 7


class _Waiting(NamedTuple):
    since: float
    let_in: asyncio.Future[None]


class Turns:
    """`most` may be under way in all. Answers may pass that, so a hung storage spares them."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._lines: dict[Line, deque[_Waiting]] = {line: deque() for line in Line}
        self._under_way: set[asyncio.Future[None]] = set()
        self._in_turn: dict[asyncio.Future[None], asyncio.TimerHandle] = {}

    def longest_wait(self, *lines: Line) -> float:
        firsts = [self._lines[line][0].since for line in lines if self._lines[line]]
        return time.monotonic() - min(firsts) if firsts else 0

    @asynccontextmanager
    async def take(self, line: Line) -> AsyncIterator[None]:
        let_in = asyncio.get_running_loop().create_future()
        self._lines[line].append(_Waiting(time.monotonic(), let_in))
        self._call_next()
        try:
            await let_in
            yield
        finally:
            self._under_way.discard(let_in)
            self._end_turn(let_in)

    def _end_turn(self, let_in: asyncio.Future[None]) -> None:
        if timer := self._in_turn.pop(let_in, None):
            timer.cancel()
        self._call_next()

    def _call_next(self) -> None:
        while len(self._in_turn) < AT_A_TIME:
            allowed = list(Line) if len(self._under_way) < self._most else [Line.ANSWERS]
            if not (waiting := [line for line in allowed if self._lines[line]]):
                return
            first = min(waiting, key=lambda line: self._lines[line][0].since + line.value)
            let_in = self._lines[first].popleft().let_in
            if not let_in.cancelled():
                let_in.set_result(None)
                self._under_way.add(let_in)
                timer = let_in.get_loop().call_later(TURN_SECONDS, self._end_turn, let_in)
                self._in_turn[let_in] = timer


class Admission:
    def __init__(self, pages: Pages) -> None:
        self._pages = pages
        self._turns = Turns(most=pages.threads * 3 // 4)  # The rest are for other pages.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route = _WORKBENCH.fullmatch(scope["path"])
        if route is None or not _is_small(headers := Headers(scope=scope)):
            return await self._pages(scope, receive, send)
        # The body comes first and the reply last, so that a slow connection holds no turn.
        if (body := await _whole_body(receive)) is None:
            return None
        posted = scope["method"] == "POST"
        is_answer = posted and bool(route["clip"]) and not route["part"]
        scope[BUSY] = busy = self._is_busy(for_newcomer=posted and not route["clip"])
        # The page's script keeps its typing, and asks again for a clip.
        if busy and posted and not is_answer and headers.get("Accept") == "application/json":
            return await _refusal()(scope, receive, send)
        in_lobby = not (posted or route["clip"] or scope["query_string"])
        line = Line.ANSWERS if is_answer else Line.LOBBY if in_lobby else Line.CLIPS
        async with self._turns.take(line):
            reply = await self._pages.whole_reply(scope, body)
        return await reply(scope, receive, send)

    def _is_busy(self, *, for_newcomer: bool) -> bool:
        full = for_newcomer and self._turns.longest_wait(*Line) >= FULL_AFTER
        if not full and self._turns.longest_wait(Line.ANSWERS, Line.CLIPS) < BUSY_AFTER:
            return False
        if not last_busy.is_within(SECONDS_BETWEEN_WARNINGS):
            logger.warning("The crowd is more than the site can serve. Some are made to wait.")
        last_busy.note()
        return True


def _is_small(headers: Headers) -> bool:
    length = headers.get("Content-Length", "0")
    known = "Transfer-Encoding" not in headers and length.isdecimal()
    return known and int(length[:20]) <= LARGEST_BODY


async def _whole_body(receive: Receive) -> bytes | None:
    """None if the sender has gone."""
    body: bytes = b""
    while (message := await receive())["type"] == "http.request":
        body += bytes(message.get("body", b""))
        if not message.get("more_body"):
            return body
    return None


def _refusal() -> JSONResponse:
    headers = {"Retry-After": str(SECONDS_TO_STAY_AWAY), "Cache-Control": "no-store"}
    return JSONResponse({"busy": True}, 503, headers)
