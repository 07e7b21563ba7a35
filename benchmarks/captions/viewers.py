"""From a spoken word to the slowest viewer's socket, on `crowdscribe serve` and the real clock.

A host streams a talk's sound, which Parakeet hears. Seven typists send its simulated typing, and an
eighth writes over a fixed word every few seconds. A word's end is the recogniser's own time for it.
It counts as shown only once it has the spelling with which it is fixed.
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
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.captions.talks import HELD_OUT, Talk, talks
from crowdscribe.audio.files import stream_samples
from crowdscribe.captions.words import TypedWord
from crowdscribe.engines.streams import in_blocks
from crowdscribe.platform.startup import open_site

VIEWERS = 200
MARK = "#"
BETWEEN_CORRECTIONS = 3.37  # seconds: out of step with the updates
SAME_TIME = 0.5


class Load:
    def __init__(self, talk: Talk, seconds: float) -> None:
        self.talk, self.seconds, self.began = talk, seconds, 0.0
        self.arrivals: dict[int, float] = {}  # of each update, at the last viewer to get it
        self.shown: dict[str, list[tuple[float, int]]] = defaultdict(list)  # starts, and updates
        self.fixed: dict[int, tuple[str, float, float, int]] = {}  # by the word's number
        self.corrected: dict[str, float] = {}  # when each was sent
        self.round_trips: list[float] = []
        self.recogniser: dict[str, Any] = {}
        self.strained = 0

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

    async def mend(self, typist: ClientConnection) -> None:
        for number in count():
            await self.until(10 + number * BETWEEN_CORRECTIONS)
            word, start, end, _ = self.fixed[max(self.fixed)]
            self.corrected[mark := f"{MARK}{number}"] = time.time()
            rows = [[number, time.time(), start, end, word, mark]]
            await typist.send(
                json.dumps({"type": "corrections", "stream": "load", "corrections": rows})
            )

    async def watch(self, viewer: ClientConnection) -> None:
        updates = count()
        async for content in viewer:
            if '"captions"' in content:
                self.arrivals[next(updates)] = time.time()

    async def follow(self, typist: ClientConnection) -> None:
        """A typist gets the viewers' updates, with the words' times."""
        updates = count()
        async for content in typist:
            if isinstance(content, str) and '"captions"' in content:
                message, update = json.loads(content), next(updates)
                words = zip(
                    message["fixed"] + message["provisional"], message["details"], strict=True
                )
                for at, (text, (start, end, _)) in enumerate(words):
                    word = text.strip().strip(",.?!").lower()
                    self.shown[word].append((start, update))
                    if word and at < len(message["fixed"]):
                        self.fixed.setdefault(message["first"] + at, (word, start, end, update))

    async def read(self, page: ClientConnection) -> None:
        async for content in page:
            message = json.loads(content) if isinstance(content, str) else {"type": "sound"}
            if message["type"] == "pong":
                self.round_trips.append(time.time() - message["sent"])
            elif message["type"] == "report":
                self.recogniser = message["recogniser"]
                self.strained += bool(self.recogniser["strain"])

    def delays(self) -> dict[str, list[float]]:
        shown, fixed = [], []
        for word, start, end, update in self.fixed.values():
            first = min(at for time, at in self.shown[word] if abs(time - start) < SAME_TIME)
            shown.append(self.arrivals[first] - self.began - end)
            fixed.append(self.arrivals[update] - self.began - end)
        corrections = [
            self.arrivals[self.shown[mark][0][1]] - sent if self.shown[mark] else np.inf
            for mark, sent in self.corrected.items()
        ]
        return {
            "First shown": shown,
            "Fixed": fixed,
            "A correction": corrections,
            "A bare ping": self.round_trips,
        }


async def first_connection(address: str) -> ClientConnection:
    for _ in range(120):
        try:
            return await connect(address, proxy=None)
        except OSError:
            await asyncio.sleep(0.5)
    raise TimeoutError("the site did not start")


async def hold_event(address: str, load: Load, event: Any, tickets: list[str], site: int) -> None:
    from crowdscribe.apps.events import lifecycle

    async with AsyncExitStack() as stack:
        host = await stack.enter_async_context(await first_connection(address))
        await host.send(tickets[0])
        tasks = [asyncio.create_task(load.read(host))]
        while load.recogniser.get("state") != "listening":
            await asyncio.sleep(0.5)
        await asyncio.sleep(20)  # The site's other processes finish starting.
        pages, typists = [], load.talk.typists
        readers = [load.follow, *[load.read] * len(typists), *[load.watch] * VIEWERS]
        for ticket, read in zip(tickets[1:], readers, strict=True):
            pages.append(await stack.enter_async_context(connect(address, proxy=None)))
            await pages[-1].send(ticket)
            tasks.append(asyncio.create_task(read(pages[-1])))
        await asyncio.to_thread(lifecycle.start, event, None)
        load.began = event.started_at.timestamp()
        listener = max(psutil.Process(site).children(True), key=lambda p: p.memory_info().rss)
        listener.cpu_percent()
        typing = map(load.type, pages[1:], (load.talk.typed_by([name]) for name in typists))
        work = [*map(asyncio.create_task, [load.speak(host), load.mend(pages[0]), *typing])]
        await load.until(load.seconds)
        print(
            f"{load.recogniser['model']}: {listener.cpu_percent():.0f}% of a core, "
            f"{listener.memory_info().rss / 1e9:.1f} GB; {load.recogniser['skipped']} s left out; "
            f"{load.strained} reports of strain"
        )
        for task in work:
            task.cancel()
        await asyncio.sleep(1)
        tasks[1].cancel()  # so that every update that it has seen reaches the viewers
        await asyncio.sleep(1)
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
    names = ["mender", *load.talk.typists]
    typists = [lifecycle.join(event, guest(event.project, name)) for name in names]
    tickets = [Ticket(event.pk, "host", person=host.pk)]
    tickets += [Ticket(event.pk, "typist", event.typist_token, each.pk) for each in typists]
    tickets += [Ticket(event.pk, "viewer", event.viewer_token)] * VIEWERS
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "crowdscribe", "serve", f"--port={port}"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as site:
        try:
            signed = [ticket.signed() for ticket in tickets]
            address = f"ws://127.0.0.1:{port}{SOCKET_PATH}"
            asyncio.run(hold_event(address, load, event, signed, site.pid))
        finally:
            site.terminate()
    for name, delays in load.delays().items():
        median, high = np.quantile(delays, [0.5, 0.95], method="higher")
        print(f"{name}, of {len(delays)}: median {median:.2f} s, 95% within {high:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--seconds", type=float, default=120)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(CROWDSCRIBE_DATA_DIR=folder, DATABASE_URL="", REDIS_URL="")
        os.environ.update(CROWDSCRIBE_LIVE_URL="")
        main(Load(talks(options.corpora, Path(folder), HELD_OUT)[0], options.seconds))
