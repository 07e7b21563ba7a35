"""The browsers in a room. Sending to one never waits for it."""

import asyncio
import json
from collections.abc import Iterable
from typing import Any

from crowdscribe.apps.events.tickets import Ticket

REFUSED = 4403  # A page that is closed with this does not try again.
REMOVED = 4410  # Nor with this, which tells a typist why.
TRY_AGAIN = 1013
_MOST_UNSENT = 120  # messages: about 15 seconds' worth


class Client:
    def __init__(self, ticket: Ticket) -> None:
        self.ticket = ticket
        self.unsent: asyncio.Queue[str | bytes] = asyncio.Queue(_MOST_UNSENT)
        self.dismissal: asyncio.Future[int] = asyncio.get_running_loop().create_future()

    def send(self, message: str | bytes) -> None:
        if self.unsent.full():  # It will come back, and be told how things stand by then.
            self.dismiss(TRY_AGAIN)
        else:
            self.unsent.put_nowait(message)

    def dismiss(self, code: int) -> None:
        if not self.dismissal.done():
            self.dismissal.set_result(code)


def message(kind: str, **content: Any) -> str:
    return json.dumps({"type": kind, **content}, ensure_ascii=False, separators=(",", ":"))


def send_to(clients: Iterable[Client], content: str | bytes) -> None:
    for client in clients:
        client.send(content)
