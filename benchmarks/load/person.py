"""A simulated transcriber, who makes the requests that the workbench's script makes."""

import asyncio
import json
import re
import time
from random import Random
from typing import NamedTuple
from urllib.parse import urlencode

from testkit.http_browser import QUESTIONNAIRE
from testkit.services import HOST

SECONDS_A_CLIP = 10
SAVES_BEFORE_SUBMITTING = 5  # seconds. The page saves at most once in ten.
WORK = "/projects/load/work/"
CSRF_TOKEN = "t" * 32


class Timed(NamedTuple):
    kind: str
    due: float
    seconds: float
    status: int


class Person:
    """It speaks HTTP itself: a library's client would take a good part of the two cores."""

    def __init__(self, session: str, text: str, log: list[Timed]) -> None:
        self.text, self.log, self.random = text, log, Random(session)
        self.headers = (
            f"Host: {HOST}\r\nCookie: sessionid={session}; csrftoken={CSRF_TOKEN}\r\n"
            f"X-CSRFToken: {CSRF_TOKEN}\r\nContent-Type: application/x-www-form-urlencoded\r\n"
        )
        self.sound_ahead = None

    async def ask(self, kind: str, path: str, values: dict | None = None, due: float = 0) -> str:
        """Timed from when it was due, so that a slow site cannot thin its own load."""
        await asyncio.sleep(due - time.time())
        due = due or time.time()
        method, accept = ("GET", "*/*") if values is None else ("POST", "application/json")
        body = urlencode(values or {})
        head = f"{method} {path} HTTP/1.1\r\n{self.headers}Accept: {accept}\r\n"
        self.writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        reply = await self.reader.readuntil(b"\r\n\r\n")
        length = re.search(rb"(?i)content-length: (\d+)", reply)
        content = await self.reader.readexactly(int(length[1]) if length else 0)
        status = int(reply.split()[1])
        self.log.append(Timed(kind, due, time.time() - due, status))
        assert status < 300 or content == b'{"busy":true}', (path, status, content[:2000])
        return content.decode("latin-1")

    async def work(self, port: int, start: float) -> None:
        await asyncio.sleep(start - time.time())
        self.reader, self.writer = await asyncio.open_connection(HOST, port)
        await self.ask("Lobby", WORK)
        form, due = json.loads(await self.ask("Claim", WORK, {})).get("next"), start
        while True:
            if not form or "wait" in form:
                form, due = await self.wait_for_room(), time.time()
            due += SECONDS_A_CLIP
            form = await self.answer(form, due)

    async def wait_for_room(self) -> str:
        await self.ask("Waiting page", f"{WORK}?wait=")
        while True:
            await asyncio.sleep(self.random.uniform(2, 6))
            form = json.loads(await self.ask("Claim", WORK, {})).get("next")
            if form and "wait" not in form:
                return form

    async def answer(self, form: str, due: float) -> str:
        sound = re.search(r'<audio [^>]*src="([^"]+)"', await self.ask("Form", form))[1]
        if sound != self.sound_ahead:
            await self.ask("Sound", sound)
            await self.ask("Sound", f"{form}waveform/")
        self.sound_ahead = json.loads(await self.ask("Claim", f"{form}next/", {})).get("audio")
        if self.sound_ahead:
            await self.ask("Sound", self.sound_ahead)
        typing = {"text": self.text[:20], "edited_at": int(1000 * due)}
        await self.ask("Save", f"{form}draft/", typing, due - SAVES_BEFORE_SUBMITTING)
        values = {"text": self.text, "listened": 1, **QUESTIONNAIRE}
        return json.loads(await self.ask("Submit", form, values, due))["next"]
