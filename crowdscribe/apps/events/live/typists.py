"""The typists of a room: their words, their turns and their time."""

from collections import deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from crowdscribe.apps.events.models import Task, Typist
from crowdscribe.audio.samples import Seconds
from crowdscribe.captions.limits import Burst
from crowdscribe.captions.turns import Turns, stagger

_TYPING: Seconds = 10  # since their last word, for the host to see them as typing
AT_WORK: Seconds = 45  # and for them to be paid and counted on for turns


@dataclass(slots=True)
class Member:
    name: str = ""
    simulated: bool = False
    removed: bool = False
    choice: Task | None = None  # their own, since the host last chose
    seconds: Seconds = 0
    words: int = 0
    last_time: Seconds = -AT_WORK
    arrived: Seconds = -AT_WORK
    received: dict[str, int] = field(default_factory=dict)  # each stream's last number
    latest: deque[str] = field(default_factory=lambda: deque(maxlen=8))
    burst: Burst = field(default_factory=Burst)

    def note(self, time: Seconds, word: str) -> None:
        self.last_time = time
        self.words += 1
        self.latest.append(word)


class Roster:
    def __init__(self, streams: Iterable[dict[str, Any]]) -> None:
        self._members: dict[int, Member] = {}
        self.task = Task.TURNS  # of those who have not chosen
        for row in streams:
            member = self[row["typist"]]
            member.received[row["stream"]] = row["n"]
            member.words += row["words"]
            member.last_time = max(member.last_time, row["at"])

    def __getitem__(self, typist: int) -> Member:
        if typist not in self._members:
            self._members[typist] = Member()
        return self._members[typist]

    def refresh(self, typists: Iterable[Typist]) -> None:
        for typist in typists:
            member = self[typist.pk]
            member.name, member.removed = typist.name, typist.removed
            member.simulated = typist.transcriber_id is None
            member.seconds = max(member.seconds, typist.seconds)

    def forget_choices(self) -> None:
        for member in self._members.values():
            member.choice = None

    def task_of(self, typist: int) -> Task:
        return Task.TURNS if self[typist].simulated else self[typist].choice or self.task

    def count_time(
        self, present: Collection[int], now: Seconds, passed: Seconds
    ) -> dict[int, float]:
        """The new totals of those who are here and at work."""
        working = [typist for typist in present if now - self[typist].last_time < AT_WORK]
        for typist in working:
            self[typist].seconds += passed
        return {typist: self[typist].seconds for typist in working}

    def turns(self, present: Collection[int], now: Seconds) -> dict[int, Turns]:
        """Those at work in turns share the time. Any other has a turn that nobody relies on."""
        working = sorted(
            typist
            for typist in present
            if now - max(self[typist].last_time, self[typist].arrived) < AT_WORK
            and self.task_of(typist) == Task.TURNS
        )
        spare = dict.fromkeys(present, stagger(len(working) + 1)[-1])
        return spare | dict(zip(working, stagger(len(working)), strict=True))

    def report(self, present: Collection[int], now: Seconds) -> list[dict[str, Any]]:
        rows = []
        for typist, member in sorted(self._members.items()):
            state = "typing" if now - member.last_time < _TYPING else "waiting"
            if self.task_of(typist) == Task.MEND:
                state = "mending" if now - member.last_time < AT_WORK else "reading"
            if not (typist in present or member.simulated):
                state = "away"
            if member.name and not member.removed:
                row = {"id": typist, "name": member.name, "state": state, "words": member.words}
                rows.append(row | {"latest": " ".join(member.latest)})
        return rows
