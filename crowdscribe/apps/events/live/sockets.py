"""The one socket of hosts, typists and viewers. docs/caption-methods.md has its messages."""

import asyncio
import json
import math
import time
from contextlib import suppress
from typing import Any

from django.db import DatabaseError, InterfaceError
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from crowdscribe.apps.events.live import store
from crowdscribe.apps.events.live.clients import REFUSED, TRY_AGAIN, Client, message
from crowdscribe.apps.events.live.room import Room
from crowdscribe.apps.events.live.sound import read_block
from crowdscribe.apps.events.models import MAX_STREAM_NAME, Task
from crowdscribe.apps.events.tickets import Ticket, read_ticket
from crowdscribe.captions.corrections import MAX_CHARACTERS, Correction
from crowdscribe.captions.limits import MAX_WORD_CHARACTERS

MAX_MESSAGE_BYTES = 65536
MAX_VIEWERS = 2000  # of one event
MAX_PAGES = 8  # that one host or typist may have open
_SECONDS_FOR_TICKET = 10
_BAD_MESSAGE = 1008


class LiveSockets:
    """An ASGI application for WebSockets. An event's room opens with its first socket."""

    def __init__(self) -> None:
        self._rooms: dict[int, asyncio.Future[Room]] = {}
        self._running: set[asyncio.Task[None]] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        socket = WebSocket(scope, receive, send)
        await socket.accept()
        try:
            code = await self._serve(socket)
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError, TimeoutError):
            code = _BAD_MESSAGE
        except (DatabaseError, InterfaceError, store.Superseded, WebSocketDisconnect):
            code = TRY_AGAIN
        with suppress(RuntimeError, WebSocketDisconnect):  # The other end may have closed first.
            await socket.close(code)

    async def _serve(self, socket: WebSocket) -> int:
        ticket = read_ticket(await asyncio.wait_for(socket.receive_text(), _SECONDS_FOR_TICKET))
        if ticket is None:
            return REFUSED
        if code := await store.in_thread(store.refusal, ticket):
            return code
        room, client = await self._room(ticket.event), Client(ticket)
        if _is_full(room, ticket):
            return TRY_AGAIN
        room.enter(client)
        tasks = [
            asyncio.create_task(work)
            for work in (_read(socket, room, client), _write(socket, client))
        ]
        waited: list[asyncio.Future[Any]] = [client.dismissal, *tasks]
        try:
            ended, _ = await asyncio.wait(waited, return_when=asyncio.FIRST_COMPLETED)
            return ended.pop().result() or TRY_AGAIN
        finally:
            room.clients.discard(client)
            for task in tasks:
                task.cancel()

    async def _room(self, event_id: int) -> Room:
        if event_id not in self._rooms:
            self._rooms[event_id] = asyncio.get_running_loop().create_future()
            task = asyncio.create_task(self._hold(event_id))
            self._running.add(task)
            task.add_done_callback(self._running.discard)
        return await asyncio.shield(self._rooms[event_id])

    async def _hold(self, event_id: int) -> None:
        opening = self._rooms[event_id]
        try:
            room = Room(await store.in_thread(store.open_event, event_id))
        except Exception as error:
            opening.set_exception(error)
        else:
            opening.set_result(room)
            await room.run()
        finally:
            del self._rooms[event_id]


def _is_full(room: Room, ticket: Ticket) -> bool:
    most = MAX_VIEWERS if ticket.role == "viewer" else MAX_PAGES
    return sum(client.ticket == ticket for client in room.clients) >= most


async def _write(socket: WebSocket, client: Client) -> None:
    with suppress(RuntimeError, WebSocketDisconnect):
        while True:
            content = await client.unsent.get()
            await (
                socket.send_text(content)
                if isinstance(content, str)
                else socket.send_bytes(content)
            )


async def _read(socket: WebSocket, room: Room, client: Client) -> None:
    while (frame := await socket.receive())["type"] == "websocket.receive":
        if frame.get("bytes") and client.ticket.role == "host":
            room.take_microphone(read_block(frame["bytes"]))
            continue
        content = json.loads(frame["text"])
        if content["type"] == "ping":
            client.send(message("pong", sent=_number(content["sent"]), now=time.time()))
        elif content["type"] == "words" and client.ticket.role == "typist":
            words = [_word(*each) for each in content["words"]]
            room.take_words(client, _text(content["stream"], MAX_STREAM_NAME), words)
        elif content["type"] == "corrections" and client.ticket.role == "typist":
            made = [_correction(*each) for each in content["corrections"]]
            room.take_corrections(client, _text(content["stream"], MAX_STREAM_NAME), made)
        elif content["type"] == "task" and client.ticket.role == "typist":
            room.take_choice(client, Task.MEND if content["task"] == Task.MEND else Task.TURNS)
        elif content["type"] == "touch" and client.ticket.role == "typist":
            room.take_touch(client, _number(content["ago"]))
        else:
            raise ValueError("this role has no such message")


def _word(number: object, at: object, word: object) -> tuple[int, float, str]:
    return _serial(number), _number(at), _text(word, MAX_WORD_CHARACTERS)


def _correction(
    number: object, at: object, start: object, end: object, heard: object, text: object
) -> tuple[int, float, Correction]:
    old, new = (" ".join(_text(one, MAX_CHARACTERS).split()) for one in (heard, text))
    return _serial(number), _number(at), Correction(_number(start), _number(end), old, new)


def _serial(number: object) -> int:
    if not (isinstance(number, int) and 0 <= number < 2**31):
        raise ValueError("a word's number is out of range")
    return number


def _number(value: object) -> float:
    if not (isinstance(value, int | float) and math.isfinite(value)):
        raise ValueError("a time must be a number")
    return value


def _text(value: object, most: int) -> str:
    """Never refused for its content, or a page would send the same word for ever."""
    if not isinstance(value, str):
        raise TypeError("text was expected")
    return "".join(filter(str.isprintable, value[:most]))
