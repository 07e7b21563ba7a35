"""One event, in memory.

Captions are made and sent without touching the database, so that they never wait for a lock on it.
Saving follows behind, and a typist's page keeps each word until it hears that the word is saved.
"""

import asyncio
import logging
import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import DatabaseError, IntegrityError, InterfaceError, connection

from crowdscribe.apps.events import lifecycle
from crowdscribe.apps.events.live import store
from crowdscribe.apps.events.live.captioner_thread import CaptionerThread
from crowdscribe.apps.events.live.clients import TRY_AGAIN, Client, message, send_to
from crowdscribe.apps.events.live.mending import Mending
from crowdscribe.apps.events.live.recogniser import LiveRecogniser
from crowdscribe.apps.events.live.screen import Screen, Showing
from crowdscribe.apps.events.live.sound import CATCH_UP, PIECE, Block, SoundKeeper, end_of, play
from crowdscribe.apps.events.live.typists import Roster
from crowdscribe.apps.events.models import Mended, Sound, Task, Typed
from crowdscribe.audio.samples import Seconds
from crowdscribe.captions.captioner import TICK
from crowdscribe.captions.corrections import MAX_SECONDS, Correction
from crowdscribe.captions.limits import MAX_EVENT_SECONDS
from crowdscribe.captions.words import TypedWord
from crowdscribe.errors import InputError

logger = logging.getLogger(__name__)

Result = TypeVar("Result")
Entry = TypeVar("Entry")

LATE_WORDS: Seconds = 600  # after the end, for a typist whose connection had dropped
_LOOK_EVERY: Seconds = 0.5
_SAVE_EVERY: Seconds = 0.5
_EMPTY_FOR: Seconds = 60  # before a room closes
_REGATHERING = (6, 20)  # least and most seconds after a restart in which nothing is fixed
_LONGEST_STALL: Seconds = 30  # that is paid for: a longer one is a server that slept
_STALE_SOUND: Seconds = 1.5  # is of no use to typists
_WORDS_A_SECOND = 2  # that a correction counts for at least, against a typist's limit
_FETCHES_A_SECOND = 20  # of the finished captions, by viewers


class _Empty(Exception):
    """Nobody needs the room any more."""


class _Outdated(Exception):
    """Another model is to listen, so the room is opened anew."""


class Room:
    def __init__(self, opened: store.Opened) -> None:
        self.event, self.clients = opened.event, set[Client]()
        self._roster = Roster(opened.streams, opened.seconds, opened.progress.get("clock", 0))
        self._screen = Screen(opened.recent, opened.fixed_count, opened.event.language)
        self._mending = Mending(opened.mended, opened.wording, opened.event.language)
        self._screen.revise(self._mending.corrections, opened.wording.finder)
        self._script = deque(opened.script)
        self._captioner = CaptionerThread(opened)
        self._listeners = opened.listeners
        self._recogniser = LiveRecogniser(opened.listeners, self._captioner.hear)
        self._recogniser.skipped = opened.progress.get("skipped", 0)
        self._keeper = SoundKeeper(opened.event)
        self._heard_until: Seconds = opened.progress.get("settled_until", 0)
        # The host's page sends again from here, and the last piece may not have been stored.
        self._sound_until = max(self._heard_until - 2 * PIECE * opened.event.keeps_sound, 0)
        self._finished_by = 0
        self._problem = ""
        self._opened_at = self._occupied_at = time.time()
        self._regathering = opened.progress.get("clock", 0) > 0
        self._saving = ThreadPoolExecutor(1, "saving")

    def clock(self) -> Seconds:
        return time.time() - self.event.started_at.timestamp() if self.event.started_at else 0

    def enter(self, client: Client) -> None:
        if client.ticket.role == "typist":
            self._roster[client.ticket.person].arrived = self.clock()
            if client.ticket.person not in self._typists():
                self._roster.arrive(client.ticket.person, self.clock())
        self.clients.add(client)
        client.send(self._status())
        self._send(self._screen.everything(), [client])

    def take_words(self, client: Client, stream: str, words: list[tuple[int, float, str]]) -> None:
        """Each word has its number in the stream, and the time by the server's clock."""
        typist = client.ticket.person
        for number, at, word in self._new_and_in_time(client, stream, words):
            if self._roster[typist].burst.allows(at):
                self._roster[typist].note(at, word)
                row = Typed(typist_id=typist, stream=stream, number=number, time=at, word=word)
                self._captioner.type(TypedWord(str(typist), at, word), row)

    def take_corrections(
        self, client: Client, stream: str, corrections: list[tuple[int, float, Correction]]
    ) -> None:
        typist = client.ticket.person
        for number, at, one in self._new_and_in_time(client, stream, corrections):
            seconds, member = one.end - one.start, self._roster[typist]
            fits = one.start >= 0 and 0 <= seconds <= MAX_SECONDS and one.end <= self.clock() + 2
            count = max(len(one.text.split()), round(_WORDS_A_SECOND * seconds), 1) if fits else 0
            if fits and all(member.burst.allows(at) for _ in range(count)):
                member.note(at, one.text)
                row = Mended(
                    typist_id=typist, stream=stream, number=number, time=at, **one._asdict()
                )
                self._mending.add(row)
                self._captioner.mend(row)
            else:
                client.send(message("dropped", stream=stream, number=number))

    def take_choice(self, client: Client, task: Task) -> None:
        member = self._roster[client.ticket.person]
        member.choice, member.arrived = task, self.clock()

    def take_touch(self, client: Client, ago: Seconds) -> None:
        member = self._roster[client.ticket.person]
        member.touched = max(member.touched, self.clock() - max(ago, 0))

    def take_microphone(self, block: Block) -> None:
        if self.event.started_at and self.event.sound == Sound.MICROPHONE:
            self._take_sound((block[0] - self.event.started_at.timestamp(), block[1]))

    async def run(self) -> None:
        """Returns when the room has closed. Any pages still in it are told to come back."""
        try:
            async with asyncio.TaskGroup() as group:
                for work in (self._watch, self._save, self._caption, self._mend):
                    group.create_task(work())
                for work in (self._listen, self._play, self._keep_sound, self._count_time):
                    group.create_task(work())
        except* (store.Superseded, _Empty, _Outdated):
            pass
        except* Exception:
            logger.exception("Event %s is opened again after a fault", self.event.pk)
        finally:
            for client in self.clients:
                client.dismiss(TRY_AGAIN)
            self._captioner.close()
            self._saving.submit(lambda: connection.close())
            self._saving.shutdown(wait=False)

    def _new_and_in_time(
        self, client: Client, stream: str, entries: list[tuple[int, float, Entry]]
    ) -> Iterator[tuple[int, Seconds, Entry]]:
        """With their times on the event's clock. The others get a receipt too."""
        member, now = self._roster[client.ticket.person], self.clock()
        for number, at, entry in entries:
            self._captioner.owe_receipt(client, stream, number)
            if number <= member.received.get(stream, -1) or not self.event.started_at:
                continue
            member.received[stream] = number
            at = round(
                max(min(at - self.event.started_at.timestamp(), now), member.last_time, 0), 3
            )
            in_time = at <= self._closing_time() and now <= self._closing_time() + LATE_WORDS
            if in_time and not member.removed:
                yield number, at, entry

    def _send(self, showing: Showing | None, clients: Iterable[Client]) -> None:
        if showing is None:
            return
        for client in clients:
            is_typist = client.ticket.role == "typist"
            client.send(showing.for_typists if is_typist else showing.for_viewers)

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
        return message(
            "status",
            status=status,
            began=began,
            soundUntil=began + self._sound_until,
            finishedBy=self._finished_by,
            fetchWithin=len(self.clients) / _FETCHES_A_SECOND,
        )

    def _take_sound(self, block: Block) -> None:
        start, samples = block
        end, now = end_of(block), self.clock()
        new = (start + end) / 2 > self._sound_until  # A host sends again what may have been lost.
        if new and start >= 0 and end <= min(now + 2, self._closing_time()):
            self._sound_until = end
            if (start + end) / 2 > self._heard_until:
                self._recogniser.add(block)
            if self.event.keeps_sound and not self.event.ended_at:
                self._keeper.blocks.append(block)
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
                self._follow(await store.in_thread(store.look, self.event, tickets))
            except (DatabaseError, InterfaceError) as error:
                logger.warning("Event %s cannot reach the database: %s", self.event.pk, error)
            stage = self.event.status, self.clock() < self._closing_time(), self._finished_by
            if told != stage:
                told = stage
                send_to(self.clients, self._status())
            self._brief()
            await asyncio.sleep(_LOOK_EVERY)

    def _follow(self, sight: store.Sight) -> None:
        if sight.listeners not in (None, self._listeners):
            raise _Outdated
        if sight.event.task != self.event.task:
            self._roster.forget_choices()
        self.event, self._finished_by = sight.event, sight.finished_by
        removed = {typist.pk for typist in sight.typists if typist.removed}
        for typist in removed:
            if not self._roster[typist].removed:
                self._captioner.remove(str(typist))
        self._roster.refresh(sight.typists)
        self._mending.follow(sight.wording, removed)
        for client in self.clients:
            if code := sight.refusals.get(client.ticket):
                client.dismiss(code)

    def _task(self) -> Task:
        if self.event.task != Task.AUTO:
            return Task(self.event.task)
        is_there = self._recogniser.state == "listening" or self.event.status != "live"
        return Task.MEND if self._recogniser.is_neural and is_there else Task.TURNS

    def _brief(self) -> None:
        now, present = self.clock(), self._typists()
        self._roster.task = self._task()
        turns = self._roster.turns(present, now)
        for client in self._in_role("typist"):
            typist = client.ticket.person
            task, left = self._roster.task_of(typist), round(self._roster.time_left(typist, now))
            client.send(message("turns", task=task, paidFor=left, **turns[typist]._asdict()))
        sounding = now < self._sound_until + _STALE_SOUND
        hearing = sounding and self._recogniser.state == "listening"
        report = message(
            "report",
            typists=self._roster.report(present, now),
            viewers=len(list(self._in_role("viewer"))),
            coverage=self._screen.coverage(now, hearing),
            delays=self._screen.delays(),
            recogniser=self._recogniser.report(),
            task=self._roster.task,
            takesGuests=self.event.takes_guests,
            keeping=not self._keeper.failing,
            sounding=sounding,
            problem=self._problem,
            ready=self._captioner.loaded.done(),
            **self._mending.report(self._roster),
        )
        send_to(self._in_role("host"), report)

    async def _caption(self) -> None:
        await self._captioner.loaded
        while True:
            await asyncio.sleep(TICK - time.time() % TICK)
            now = min(self.clock(), self._closing_time())
            while self._script and self._script[0].time <= now:
                word = self._script.popleft()
                if not (member := self._roster[int(word.worker)]).removed:
                    member.note(word.time, word.word)
                    self._captioner.type(word)
            # After a restart, pages need a moment to come back with what they have kept.
            lagging = self._recogniser.state != "off" and self._recogniser.behind > 2
            self._regathering &= time.time() - self._opened_at < _REGATHERING[lagging]
            if self._recogniser.state == "listening":
                self._captioner.choose(neural=self._recogniser.is_neural)
            if self.event.started_at and not self._captioner.finished:
                self._captioner.note_skipped(self._recogniser.skipped)
                over = now >= self._closing_time()
                update = await self._captioner.update(now, over=over, fixing=not self._regathering)
                self._send(self._screen.show(update, self.clock()), self.clients)

    async def _count_time(self) -> None:
        """Apart from the captions, so that a slow update costs nobody their pay."""
        last = self.clock()
        while not self.event.ended_at:
            await asyncio.sleep(TICK)
            now = min(self.clock(), self.event.seconds or math.inf)
            passed, last = min(max(now - last, 0), _LONGEST_STALL), now
            totals = self._roster.count_time(self._typists(), now, passed)
            self._captioner.unsaved.seconds |= totals if passed else {}

    async def _mend(self) -> None:
        mending = self._mending
        while True:
            await _until(lambda: mending.stale)
            took_back, mending.took_back = mending.took_back, False
            await asyncio.to_thread(mending.renew)
            changes = self._screen.revise(mending.corrections, mending.wording.finder)
            self._send(self._screen.everything(afresh=True) if took_back else changes, self.clients)
            self._recogniser.terms = mending.terms
            if not self.event.ended_at:
                self._captioner.choose(terms=mending.wording.terms)
            await asyncio.sleep(TICK)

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
        await _until(lambda: bool(self.event.started_at or any(self._in_role("host"))))
        if self.clock() < self._closing_time():
            await self._recogniser.run(lambda: self.clock() > self._closing_time())

    async def _keep_sound(self) -> None:
        while self.event.keeps_sound:
            await asyncio.sleep(_SAVE_EVERY)
            await self._keeper.store(math.inf if self.event.ended_at else self.clock() - PIECE)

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
