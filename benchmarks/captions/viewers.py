"""From a typed word to the viewers' sockets, on a real `crowdscribe serve` on this machine.

A host streams a talk's sound, so the recogniser is at work, and ten typists send its simulated
typing. The captions need not show every typed word, so the time taken is that of marked words,
which three typists add at once and which nothing else could have put on the screen.
"""

import argparse
import asyncio
import json
import os
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import AsyncExitStack
from itertools import count, product
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import numpy as np
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.captions.talks import HELD_OUT, Talk, talks
from crowdscribe.audio.files import stream_samples
from crowdscribe.captions.simulation import simulate_typists
from crowdscribe.captions.words import TypedWord
from crowdscribe.engines.streams import in_blocks
from crowdscribe.platform.startup import open_site

TYPISTS, VIEWERS, MARKERS = 10, 200, 3
MARK = "zq"
BETWEEN_MARKS = 1.37  # seconds: out of step with the updates


class Load:
    def __init__(self, talk: Talk, seconds: float) -> None:
        self.talk, self.seconds, self.began = talk, seconds, 0.0
        extra = simulate_typists(talk.gold, TYPISTS - len(talk.typists), seed=0)
        self.typing: dict[str, list[TypedWord]] = defaultdict(list)
        for word in talk.typed + extra:
            self.typing[word.worker].append(word)
        names = (
            MARK + "".join(letter * 3 for letter in pair)
            for pair in product(ascii_lowercase, repeat=2)
        )
        self.marks = {next(names): at for at in np.arange(3, seconds - 2, BETWEEN_MARKS).tolist()}
        for worker in list(self.typing)[:MARKERS]:
            self.typing[worker] += [TypedWord(worker, at, mark) for mark, at in self.marks.items()]
        self.delays: list[float] = []
        self.round_trips: list[float] = []

    async def until(self, at: float) -> None:
        await asyncio.sleep(self.began + at - time.time())

    async def speak(self, host: ClientConnection) -> None:
        for start, samples in in_blocks(
            stream_samples(self.talk.folder / f"{self.talk.name}.opus")
        ):
            await self.until(start + 0.25)
            await host.send(struct.pack("<d", self.began + start) + samples.tobytes())
            await host.send(json.dumps({"type": "ping", "sent": time.time()}))

    async def type(self, typist: ClientConnection, words: list[TypedWord]) -> None:
        for number, word in zip(count(), sorted(words, key=lambda word: word.time)):
            await self.until(word.time)
            row = [number, time.time(), word.word]
            await typist.send(json.dumps({"type": "words", "stream": "load", "words": [row]}))

    async def read(self, page: ClientConnection, viewing: bool) -> None:
        unseen = set(self.marks)
        async for content in page:
            if viewing and MARK in content:
                message = json.loads(content)
                for mark in unseen & {w.strip() for w in message["fixed"] + message["provisional"]}:
                    unseen.remove(mark)
                    self.delays.append(time.time() - self.began - self.marks[mark])
            elif isinstance(content, str) and '"pong"' in content:
                self.round_trips.append(time.time() - json.loads(content)["sent"])


async def first_connection(address: str) -> ClientConnection:
    for _ in range(120):
        try:
            return await connect(address, proxy=None)
        except OSError:
            await asyncio.sleep(0.5)
    raise TimeoutError("the site did not start")


async def hold_event(address: str, load: Load, event: Any, tickets: list[str]) -> None:
    from crowdscribe.apps.events import lifecycle

    async with AsyncExitStack() as stack:
        pages = [await stack.enter_async_context(await first_connection(address))]
        await pages[0].send(tickets[0])
        while json.loads(await pages[0].recv()).get("recogniser") != "listening":
            pass
        reading = [asyncio.create_task(load.read(pages[0], False))]
        for number, ticket in enumerate(tickets[1:]):
            pages.append(await stack.enter_async_context(connect(address, proxy=None)))
            await pages[-1].send(ticket)
            reading.append(asyncio.create_task(load.read(pages[-1], number >= TYPISTS)))
        await asyncio.to_thread(lifecycle.start, event, None)
        load.began = event.started_at.timestamp()
        work = [load.speak(pages[0]), *map(load.type, pages[1:], load.typing.values())]
        tasks = [*reading, *map(asyncio.create_task, work)]
        await load.until(load.seconds)
        for task in tasks:
            task.cancel()


def main(load: Load) -> None:
    open_site(inline_jobs=True)
    from crowdscribe.apps.accounts.membership import create_project
    from crowdscribe.apps.accounts.models import Project, User
    from crowdscribe.apps.events import lifecycle
    from crowdscribe.apps.events.tickets import SOCKET_PATH, Ticket
    from crowdscribe.apps.hits.recruiting.transcribers import guest

    host = User.objects.create_user("host")
    event = create_project(Project(name="Load"), host).events.create(name="Load")
    typists = [lifecycle.join(event, guest(event.project, name)) for name in load.typing]
    tickets = [Ticket(event.pk, "host", person=host.pk)]
    tickets += [Ticket(event.pk, "typist", event.typist_token, each.pk) for each in typists]
    tickets += [Ticket(event.pk, "viewer", event.viewer_token)] * VIEWERS
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "crowdscribe", "serve", f"--port={port}"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as site:
        try:
            signed = [ticket.signed() for ticket in tickets]
            asyncio.run(hold_event(f"ws://127.0.0.1:{port}{SOCKET_PATH}", load, event, signed))
        finally:
            site.terminate()
    expected = VIEWERS * len(load.marks)
    delays = np.sort(load.delays + [np.inf] * (expected - len(load.delays)))
    print(
        f"{len(load.marks)} words to {VIEWERS} viewers: median {delays[expected // 2]:.2f} s,"
        f" 95% within {delays[int(0.95 * expected)]:.2f} s, {np.mean(delays < 1):.1%} within 1 s,"
        f" {expected - len(load.delays)} never shown. A bare ping on the same server:"
        f" 95% within {np.percentile(load.round_trips, 95):.3f} s."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(CROWDSCRIBE_DATA_DIR=folder, DATABASE_URL="", REDIS_URL="")
        os.environ.update(CROWDSCRIBE_LIVE_URL="")
        main(Load(talks(options.corpora, Path(folder), HELD_OUT)[0], options.seconds))
