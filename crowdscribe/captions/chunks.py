"""The paper's way of going live: each chunk of typing is combined alone, and fixed as it ends."""

from collections.abc import Callable
from statistics import median
from typing import Any

from crowdscribe.captions.captioner import Update
from crowdscribe.captions.words import CaptionWord, Hearing, TypedWord, time_to_say
from crowdscribe.fusion.astar_pieces import Times, Words
from crowdscribe.fusion.astar_vote import VotedColumn
from crowdscribe.speech.arrays import Seconds
from crowdscribe.text.normalise import spoken_words

Combine = Callable[[Words, Times], list[VotedColumn]]

_TYPING_LAG: Seconds = 2  # taken off the time of typing, to guess when a word was said


class ChunkCaptioner:
    def __init__(self, language: str, chunk: Seconds, combine: Combine) -> None:
        self._language, self._chunk, self._combine = language, chunk, combine
        self._waiting: list[TypedWord] = []
        self._open_from: Seconds = 0
        self._last_end: Seconds = 0

    @property
    def idle(self) -> bool:
        return not self._waiting

    def add(self, typed: TypedWord) -> None:
        if typed.time >= self._open_from:
            words = spoken_words(typed.word, self._language)
            self._waiting += [typed._replace(word=word) for word in words]

    def hear(self, hearing: Hearing) -> None:
        """The paper's methods use the typists alone."""

    def forget(self, worker: str) -> None:
        self._waiting = [word for word in self._waiting if word.worker != worker]

    def update(self, now: Seconds) -> Update:
        fixed: list[CaptionWord] = []
        while self._waiting:
            number = min(word.time for word in self._waiting) // self._chunk
            chunk = [word for word in self._waiting if word.time // self._chunk == number]
            words = self._captions(chunk)
            if (number + 1) * self._chunk > now:
                return Update(fixed, words)
            fixed += words
            self._waiting = [word for word in self._waiting if word.time // self._chunk > number]
            self._open_from = (number + 1) * self._chunk
            self._last_end = words[-1].end if words else self._last_end
        return Update(fixed, [])

    def state(self) -> dict[str, Any]:
        return {"waiting": self._waiting[:], "from": self._open_from, "end": self._last_end}

    def restore(self, state: dict[str, Any]) -> None:
        self._waiting = [TypedWord(*word) for word in state["waiting"]]
        self._open_from, self._last_end = state["from"], state["end"]

    def _captions(self, chunk: list[TypedWord]) -> list[CaptionWord]:
        workers = sorted({word.worker for word in chunk})
        own = [[word for word in chunk if word.worker == worker] for worker in workers]
        times = [[word.time for word in words] for words in own]
        unread = [iter(each) for each in times]
        captions, end = [], self._last_end
        for column in self._combine([[word.word for word in words] for words in own], times):
            typed_at = [next(each) for each, word in zip(unread, column.words, strict=True) if word]
            if column.winner:
                said = round(median(typed_at) - _TYPING_LAG, 2)
                start = max(end, round(said - time_to_say(column.winner), 2))
                end = max(start, said)
                captions.append(CaptionWord(start, end, column.winner, len(typed_at)))
        return captions
