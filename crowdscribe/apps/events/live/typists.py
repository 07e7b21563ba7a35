"""The typists of a room: their words, their turns and their time."""

import math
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
ATTENDING: Seconds = 300  # since a key or a tap, for a mender, who may have nothing to type


@dataclass(slots=True)
class Member:
    name: str = ""
    simulated: bool = False
    removed: bool = False
    choice: Task | None = None  # their own, since the host last chose
    seconds: Seconds = 0
    words: int = 0
    last_time: Seconds = -math.inf
    arrived: Seconds = -AT_WORK
    touched: Seconds = -math.inf  # their page, with a key or a tap
    counted_until: Seconds = 0
    absence: tuple[Seconds, Seconds] = (0, 0)  # their last, in which no time was counted
    received: dict[str, int] = field(default_factory=dict)  # each stream's last number
    latest: deque[str] = field(default_factory=lambda: deque(maxlen=8))
    burst: Burst = field(default_factory=Burst)

    def note(self, time: Seconds, word: str) -> None:
        """Words that were typed with no connection show afterwards that they were at work."""
        left, back = self.absence
        worked = min(time, self.last_time + AT_WORK, back) - max(self.last_time, left)
        self.seconds += max(worked, 0)
        self.last_time = time
        self.words += 1
        self.latest.append(word)


class Roster:
    def __init__(
        self, streams: Iterable[dict[str, Any]], seconds: dict[int, float], counted_until: Seconds
    ) -> None:
        self._members = {typist: Member(seconds=own) for typist, own in seconds.items()}
        self.task = Task.TURNS  # of those who have not chosen
        for row in streams:
            member = self[row["typist"]]
            member.received[row["stream"]] = row["n"]
            member.words += row["words"]
            member.counted_until = counted_until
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

    def forget_choices(self) -> None:
        for member in self._members.values():
            member.choice = None

    def task_of(self, typist: int) -> Task:
        return Task.TURNS if self[typist].simulated else self[typist].choice or self.task

    def arrive(self, typist: int, now: Seconds) -> None:
        """When they had no page connected."""
        member = self[typist]
        if member.words:
            member.absence = member.counted_until, now

    def time_left(self, typist: int, now: Seconds) -> Seconds:
        """For which they are at work, if they do nothing more."""
        member = self[typist]
        if self.task_of(typist) == Task.MEND:
            return max(max(member.touched, member.last_time) + ATTENDING - now, 0)
        return max(member.last_time + AT_WORK - now, 0)

    def count_time(
        self, present: Collection[int], now: Seconds, passed: Seconds
    ) -> dict[int, float]:
        """The new totals of those who are here."""
        for typist in present:
            self[typist].seconds += min(self.time_left(typist, now - passed), passed)
            self[typist].counted_until = now
        return {typist: self[typist].seconds for typist in present}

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
                state = state if self.time_left(typist, now) else "idle"
            if not (typist in present or member.simulated):
                state = "away"
            if member.name and not member.removed:
                row = {"id": typist, "name": member.name, "state": state, "words": member.words}
                rows.append(row | {"latest": " ".join(member.latest)})
        return rows
