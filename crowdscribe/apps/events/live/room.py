"""One event, in memory.

Captions are made and sent without touching the database, so that they never wait for a lock on it.
Saving follows behind, and a typist's page keeps each word until it hears that the word is saved.
"""

import asyncio
import logging
import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import DatabaseError, IntegrityError, InterfaceError, connection

from crowdscribe.apps.events import lifecycle
from crowdscribe.apps.events.live import store
from crowdscribe.apps.events.live.captioner_thread import CaptionerThread
from crowdscribe.apps.events.live.clients import REFUSED, TRY_AGAIN, Client, message, send_to
from crowdscribe.apps.events.live.screen import Screen
from crowdscribe.apps.events.live.sound import CATCH_UP, Block, LiveRecogniser, play
from crowdscribe.apps.events.live.typists import Roster
from crowdscribe.apps.events.models import Sound, Typed
from crowdscribe.audio.samples import SAMPLE_RATE, Seconds
from crowdscribe.captions.captioner import TICK
from crowdscribe.captions.limits import MAX_EVENT_SECONDS
from crowdscribe.captions.settings import Method
from crowdscribe.captions.words import TypedWord
from crowdscribe.errors import InputError

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

LATE_WORDS: Seconds = 600  # after the end, for a typist whose connection had dropped
_LOOK_EVERY: Seconds = 0.5
_SAVE_EVERY: Seconds = 0.5
_EMPTY_FOR: Seconds = 60  # before a room closes
_REGATHERING = (6, 20)  # least and most seconds after a restart in which nothing is fixed
_STALE_SOUND: Seconds = 1.5  # is of no use to typists


class _Empty(Exception):
    """Nobody needs the room any more."""


class Room:
    def __init__(self, opened: store.Opened) -> None:
        self.event, self.clients = opened.event, set[Client]()
        self._roster = Roster(opened.streams)
        self._screen = Screen(opened.recent, opened.fixed_count)
        self._script = deque(opened.script)
        self._captioner = CaptionerThread(opened)
        self._recogniser: LiveRecogniser | None = None
        self._sound_until: Seconds = opened.progress.get("settled_until", 0)
        self._problem = ""
        self._opened_at = self._occupied_at = time.time()
        self._regathering = opened.progress.get("clock", 0) > 0
        self._saving = ThreadPoolExecutor(1, "saving")

    def clock(self) -> Seconds:
        return time.time() - self.event.started_at.timestamp() if self.event.started_at else 0

    def enter(self, client: Client) -> None:
        self.clients.add(client)
        client.send(self._status())
        if client.ticket.role == "typist":
            self._roster[client.ticket.person].arrived = self.clock()
        client.send(self._screen.everything())

    def take_words(self, client: Client, stream: str, words: list[tuple[int, float, str]]) -> None:
        """Each word has its number in the stream, and the time by the server's clock."""
        typist, now = client.ticket.person, self.clock()
        member = self._roster[typist]
        for number, at, word in words:
            self._captioner.owe_receipt(client, stream, number)
            if number <= member.received.get(stream, -1) or not self.event.started_at:
                continue
            member.received[stream] = number
            at = round(
                max(min(at - self.event.started_at.timestamp(), now), member.last_time, 0), 3
            )
            in_time = at <= self._closing_time() and now <= self._closing_time() + LATE_WORDS
            if in_time and not member.removed and member.burst.allows(at):
                member.note(at, word)
                row = Typed(typist_id=typist, stream=stream, number=number, time=at, word=word)
                self._captioner.type(TypedWord(str(typist), at, word), row)

    def take_microphone(self, block: Block) -> None:
        if self.event.started_at and self.event.sound == Sound.MICROPHONE:
            self._take_sound((block[0] - self.event.started_at.timestamp(), block[1]))

    async def run(self) -> None:
        """Returns when the room has closed. Any pages still in it are told to come back."""
        try:
            async with asyncio.TaskGroup() as group:
                for work in (self._watch, self._save, self._caption, self._listen, self._play):
                    group.create_task(work())
        except* (store.Superseded, _Empty):
            pass
        except* Exception:
            logger.exception("Event %s is opened again after a fault", self.event.pk)
        finally:
            for client in self.clients:
                client.dismiss(TRY_AGAIN)
            self._captioner.close()
            self._saving.submit(lambda: connection.close())
            self._saving.shutdown(wait=False)

    def _closing_time(self) -> Seconds:
        seconds = self.event.seconds
        return math.inf if seconds is None else seconds + lifecycle.CLOSING_SECONDS

    def _in_role(self, *roles: str) -> Iterator[Client]:
        return (client for client in self.clients if client.ticket.role in roles)

    def _typists(self) -> set[int]:
        return {client.ticket.person for client in self._in_role("typist")}

    def _status(self) -> str:
        began = self.event.started_at.timestamp() if self.event.started_at else 0
        status = self.event.status
        if status == "ended" and self.clock() < self._closing_time():
            status = "closing"
        return message("status", status=status, began=began, soundUntil=began + self._sound_until)

    def _take_sound(self, block: Block) -> None:
        start, samples = block
        end, now = start + len(samples) / SAMPLE_RATE, self.clock()
        new = (start + end) / 2 > self._sound_until  # A host sends again what may have been lost.
        if new and start >= 0 and end <= min(now + 2, self._closing_time()):
            self._sound_until = end
            if self._recogniser:
                self._recogniser.add(block)
            if now - end < _STALE_SOUND:
                playing = self.event.sound == Sound.RECORDING
                send_to(self._in_role("typist", *["host"] * playing), samples.tobytes())

    async def _write(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Tries until the database answers."""
        while True:
            try:
                return await store.in_thread(function, *arguments, thread=self._saving)
            except IntegrityError:
                raise  # Time will not mend it.
            except (DatabaseError, InterfaceError) as error:
                logger.warning("Event %s cannot be saved yet: %s", self.event.pk, error)
                await asyncio.sleep(1)

    async def _watch(self) -> None:
        """Follows what hosts do on other processes, and keeps every page informed."""
        told = None
        while True:
            try:
                tickets = {client.ticket for client in self.clients}
                self.event, typists, void = await store.in_thread(store.look, self.event, tickets)
                for typist in typists:
                    if typist.removed and not self._roster[typist.pk].removed:
                        self._captioner.remove(str(typist.pk))
                self._roster.refresh(typists)
                for client in (client for client in self.clients if client.ticket in void):
                    client.dismiss(REFUSED)
            except (DatabaseError, InterfaceError) as error:
                logger.warning("Event %s cannot reach the database: %s", self.event.pk, error)
            if told != (stage := (self.event.status, self.clock() < self._closing_time())):
                told = stage
                send_to(self.clients, self._status())
            self._brief()
            await asyncio.sleep(_LOOK_EVERY)

    def _brief(self) -> None:
        now, present = self.clock(), self._typists()
        turns = self._roster.turns(present, now)
        for client in self._in_role("typist"):
            client.send(message("turns", **turns[client.ticket.person]._asdict()))
        sounding = now < self._sound_until + _STALE_SOUND
        hearing = (
            sounding and self._recogniser is not None and self._recogniser.state == "listening"
        )
        report = message(
            "report",
            typists=self._roster.report(present, now),
            viewers=len(list(self._in_role("viewer"))),
            coverage=self._screen.coverage(now, hearing),
            delays=self._screen.delays(),
            recogniser=self._recogniser.state if self._recogniser else "",
            sounding=sounding,
            problem=self._problem,
            ready=self._captioner.loaded.done(),
        )
        send_to(self._in_role("host"), report)

    async def _caption(self) -> None:
        await self._captioner.loaded
        last = self.clock()
        while True:
            await asyncio.sleep(TICK - time.time() % TICK)
            now = min(self.clock(), self._closing_time())
            while self._script and self._script[0].time <= now:
                word = self._script.popleft()
                if not (member := self._roster[int(word.worker)]).removed:
                    member.note(word.time, word.word)
                    self._captioner.type(word)
            if self.event.status == "live":
                passed = min(max(now - last, 0), 4 * TICK)
                self._captioner.unsaved.seconds |= self._roster.count_time(
                    self._typists(), now, passed
                )
            # After a restart, pages need a moment to come back with what they have kept.
            lagging = self._recogniser is not None and self._recogniser.behind > 1
            self._regathering &= time.time() - self._opened_at < _REGATHERING[lagging]
            if self.event.started_at and not self._captioner.finished:
                over = now >= self._closing_time()
                update = await self._captioner.update(now, over=over, fixing=not self._regathering)
                if shown := self._screen.show(update, self.clock()):
                    send_to(self.clients, shown)
            last = now

    async def _save(self) -> None:
        while True:
            await asyncio.sleep(_SAVE_EVERY)
            if (changes := self._captioner.unsaved).progress:
                self._captioner.unsaved = store.Changes()
                await self._write(store.save, self.event, changes)
                for (client, stream), number in changes.receipts.items():
                    client.send(message("saved", stream=stream, through=number))
            if self.event.status == "live" and self.clock() > MAX_EVENT_SECONDS:
                await self._write(lifecycle.end, self.event, None)
            playing = self.event.status == "live" and self.event.sound == Sound.RECORDING
            if self.clients or playing:
                self._occupied_at = time.time()
            elif time.time() - self._occupied_at > _EMPTY_FOR:
                raise _Empty

    async def _listen(self) -> None:
        model = await self._captioner.loaded
        wanted = self.event.sound != Sound.NONE and self.event.method == Method.BEST
        if wanted and model and model.can_recognise and self.clock() < self._closing_time():
            self._recogniser = LiveRecogniser(model, self._captioner.hear)
            await _until(lambda: bool(self.event.started_at or any(self._in_role("host"))))
            await self._recogniser.run(lambda: self.clock() > self._closing_time())

    async def _play(self) -> None:
        await self._captioner.loaded
        await _until(lambda: self.event.started_at is not None)
        if self.event.ended_at or not self.event.recording:
            return
        after = max(self._sound_until - TICK / 2, self.clock() - CATCH_UP)
        try:
            async for block in play(self.event.recording, after, self.clock):
                if self.event.ended_at:
                    return
                self._take_sound(block)
        except (InputError, OSError) as error:
            self._problem = f"The recording cannot be played: {error}"
        else:
            await self._write(lifecycle.end, self.event, None)


async def _until(condition: Callable[[], bool]) -> None:
    while not condition():
        await asyncio.sleep(TICK / 4)
