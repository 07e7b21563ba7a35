"""A web process for each core, behind one port.

The first process accepts each connection and deals it to the next of them: left to themselves,
whichever woke first would take a whole crowd and keep it. They hand back any connection that
becomes a WebSocket, since all the sockets of a live event must meet in one process.
"""

import asyncio
import logging
import multiprocessing
import os
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import cycle
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any, NamedTuple, Self, cast

import uvicorn
from django.db import connections

logger = logging.getLogger(__name__)

SECONDS_TO_FINISH = 4
SECONDS_BEFORE_RESTART = 1
CHANNEL_BYTES = 256 * 1024  # more than the longest head of a request
_UNREAD = b"\0"  # in place of the bytes that have been read, since a message needs one

_forking = multiprocessing.get_context("fork")


class Channel(NamedTuple):
    """Carries connections to another process, each with what has been read of it."""

    entry: socket.socket
    exit: socket.socket

    @classmethod
    def open(cls, patience: float) -> Self:
        entry, exit = socket.socketpair(type=socket.SOCK_DGRAM)
        entry.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, CHANNEL_BYTES)
        exit.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, CHANNEL_BYTES)
        entry.settimeout(patience)
        exit.setblocking(False)
        return cls(entry, exit)

    def send(self, connection: socket.socket, read: bytes = _UNREAD) -> bool:
        with suppress(OSError):
            return bool(socket.send_fds(self.entry, [read], [connection.fileno()]))
        return False

    def receive(self) -> Iterator[tuple[socket.socket, bytes]]:
        with suppress(BlockingIOError):
            while True:
                read, descriptors, _, _ = socket.recv_fds(self.exit, CHANNEL_BYTES, 1)
                for descriptor in descriptors:  # None comes if this process has too many open.
                    yield socket.socket(fileno=descriptor), b"" if read == _UNREAD else read


class _Server(uvicorn.Server):
    """It listens on no port, and serves the connections that come through its channel."""

    def __init__(self, config: uvicorn.Config, channel: Channel) -> None:
        super().__init__(config)
        self._channel = channel

    async def main_loop(self) -> None:
        loop = asyncio.get_running_loop()

        def take_connections() -> None:
            for connection, read in self._channel.receive():
                adopting = loop.create_task(self._adopt(connection, read))
                self.server_state.tasks.add(adopting)
                adopting.add_done_callback(self.server_state.tasks.discard)

        loop.add_reader(self._channel.exit, take_connections)
        await super().main_loop()
        loop.remove_reader(self._channel.exit)

    async def _adopt(self, connection: socket.socket, read: bytes) -> None:
        http: Callable[..., asyncio.Protocol] = self.config.http_protocol_class
        protocol = http(config=self.config, server_state=self.server_state, app_state={})
        with suppress(OSError):  # It was closed on its way here.
            await asyncio.get_running_loop().connect_accepted_socket(lambda: protocol, connection)
            if read:
                protocol.data_received(read)


class _PageServer(_Server):
    def __init__(self, config: uvicorn.Config, channel: Channel, lifeline: socket.socket) -> None:
        super().__init__(config, channel)
        self._lifeline = lifeline

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or bool(wait([self._lifeline], 0))


class _HandBack(asyncio.Protocol):
    """Uvicorn takes it for its WebSocket protocol, and gives it the request to upgrade."""

    def __init__(self, channel: Channel, **_: Any) -> None:
        self._channel = channel

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._channel.send(self._transport.get_extra_info("socket"), data)
        self._transport.abort()  # It closes only this process's copy.


class Dealer(_Server):
    def __init__(self, config: uvicorn.Config, listener: socket.socket, processes: int) -> None:
        super().__init__(config, Channel.open(patience=5))
        self._listener = listener
        self._hands = [Channel.open(patience=0) for _ in range(processes)]
        # Only this process holds its end, so the others also end when it is killed.
        self._alive, self._lifeline = socket.socketpair()

    @contextmanager
    def with_its_pool(self) -> Iterator[None]:
        """Enter before any thread starts: a fork would keep that thread's locks, and not it."""
        connections.close_all()
        keeper = _forking.Process(target=self._keep_pool)
        keeper.start()
        try:
            yield
        finally:
            self._alive.close()
            keeper.join()

    async def main_loop(self) -> None:
        dealing = asyncio.create_task(self._deal())
        await super().main_loop()
        dealing.cancel()
        await asyncio.wait([dealing])
        self._listener.close()
        self._alive.close()

    async def _deal(self) -> None:
        self._listener.setblocking(False)
        hands = cycle(self._hands)
        while True:
            try:
                connection, _ = await asyncio.get_running_loop().sock_accept(self._listener)
            except OSError as error:
                logger.warning("A connection could not be accepted: %s", error)
                await asyncio.sleep(0.1)
                continue
            with connection:
                while not next(hands).send(connection):
                    await asyncio.sleep(0.005)
            await asyncio.sleep(0)  # Live events go on while a crowd arrives.

    def _keep_pool(self) -> None:
        """In a process with no threads, which can therefore fork a replacement at any time."""
        self._listener.close()
        self._alive.close()
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(ending, signal.SIG_IGN)  # The lifeline says when.
        self.config.ws_protocol_class = partial(_HandBack, self._channel)  # type: ignore[assignment]
        pool = [self._fork(place) for place in range(len(self._hands))]
        while wait([self._lifeline, *(process.sentinel for process in pool)]):
            if wait([self._lifeline], SECONDS_BEFORE_RESTART):
                break
            for place, process in enumerate(pool):
                if (status := process.exitcode) is not None:
                    logger.warning("A web process ended with status %s. Starting another.", status)
                    pool[place] = self._fork(place)
        for process in pool:
            process.join(SECONDS_TO_FINISH)
            process.kill()
            process.join()

    def _fork(self, place: int) -> BaseProcess:
        process = _forking.Process(target=self._serve_pages, args=[place])
        process.start()
        return process

    def _serve_pages(self, place: int) -> None:
        if sys.platform == "linux":
            # Its threads take turns, and each would else wake on another core with a cold cache.
            cores = sorted(os.sched_getaffinity(0))
            os.sched_setaffinity(0, cores[place :: len(self._hands)] or cores)
        _PageServer(self.config, self._hands[place], self._lifeline).run([])
