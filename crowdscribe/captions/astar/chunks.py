"""The paper's way of going live: each chunk of typing is combined alone, and fixed as it ends."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, compress
from statistics import median
from typing import Any

from crowdscribe.audio.samples import Seconds
from crowdscribe.captions.captioner import Update
from crowdscribe.captions.rereading import read_next
from crowdscribe.captions.words import CaptionWord, TypedWord, time_to_say
from crowdscribe.engines.interface import PartialHypothesis
from crowdscribe.fusion.astar.pieces import Times, Words
from crowdscribe.fusion.astar.vote import VotedColumn
from crowdscribe.fusion.meaning.splices import bears_meaning, without_splices
from crowdscribe.text.equivalence.respelling import agree_in_time, respelled_as

Combine = Callable[[Words, Times], list[VotedColumn]]

_TYPING_LAG: Seconds = 2  # taken off the time of typing, to guess when a word was said
_LAGS_APART: Seconds = 2  # between two typists' typing of one word
_LONGEST_WAIT: Seconds = 6


class ChunkCaptioner:
    def __init__(self, language: str, chunk: Seconds, combine: Combine) -> None:
        self._language, self._chunk, self._combine = language, chunk, combine
        self._waiting: defaultdict[str, list[TypedWord]] = defaultdict(list)  # by typist
        self._recent: dict[str, list[str]] = {}  # each typist's last words, as typed
        self._open_from: Seconds = 0
        self._last_end: Seconds = 0

    @property
    def idle(self) -> bool:
        return not any(self._waiting.values())

    def add(self, typed: TypedWord) -> None:
        if typed.time >= self._open_from:
            own, recent = self._waiting[typed.worker], self._recent.get(typed.worker, [])
            taken_back, words, recent = read_next(recent, typed.word, len(own), self._language)
            own[len(own) - taken_back :] = [typed._replace(word=word) for word in words]
            self._recent[typed.worker] = recent

    def hear(self, hypothesis: PartialHypothesis) -> None:
        """The paper's methods use the typists alone."""

    def forget(self, worker: str) -> None:
        self._waiting.pop(worker, None)

    def update(self, now: Seconds) -> Update:
        fixed: list[CaptionWord] = []
        while not self.idle:
            typing = [own for _, own in sorted(self._waiting.items())]
            first = max(min(word.time for word in chain(*typing)), self._open_from)
            end = (math.floor(first / self._chunk + 1e-9) + 1) * self._chunk
            edge = self._edge(typing, end) if end <= now else end
            chunk = ([word for word in own if word.time < edge] for own in typing)
            words = self._captions(list(filter(None, chunk)))
            if end > now:
                return Update(fixed, words)
            fixed += words
            for own in typing:
                own[:] = [word for word in own if word.time >= edge]
            self._open_from = end
            self._last_end = words[-1].end if words else self._last_end
        return Update(fixed, [])

    def state(self) -> dict[str, Any]:
        waiting = list(chain(*self._waiting.values()))
        times = {"from": self._open_from, "end": self._last_end}
        return {"waiting": waiting, "recent": dict(self._recent), **times}

    def restore(self, state: dict[str, Any]) -> None:
        for word in state["waiting"]:
            self._waiting[word[0]].append(TypedWord(*word))
        self._recent = dict(state.get("recent", {}))
        self._open_from, self._last_end = state["from"], state["end"]

    def _edge(self, typing: list[list[TypedWord]], end: Seconds) -> Seconds:
        """A number or a negation that some may still be typing waits for the next chunk."""
        words = sorted(chain(*typing), key=lambda word: -word.time)
        edge = end
        for word in compress(words, bears_meaning((word.word for word in words), self._language)):
            if edge - _LAGS_APART < word.time < end:
                edge = min(edge, word.time - _LAGS_APART / 2)
        return edge if end - edge <= _LONGEST_WAIT else end

    def _captions(self, typing: list[list[TypedWord]]) -> list[CaptionWord]:
        if not typing:
            return []
        changes = agree_in_time(*_words_and_times(typing), self._language)
        typing = [respelled_as(*each, _with_words) for each in zip(typing, changes, strict=True)]
        words, times = _words_and_times(typing)
        columns = self._combine(words, times)
        rows = [[column.words[row] or "" for column in columns] for row in range(len(typing))]
        winners = [column.winner or "" for column in columns]
        votes = [[1] * len(columns)] * len(rows)
        winners = without_splices(rows, winners, votes, self._language, partial=True)
        unread = [iter(each) for each in times]
        captions, end = [], self._last_end
        for column, winner in zip(columns, winners, strict=True):
            typed_at = [next(each) for each, word in zip(unread, column.words, strict=True) if word]
            if winner:
                said = round(median(typed_at) - _TYPING_LAG, 2)
                start = max(end, round(said - time_to_say(winner), 2))
                end = max(start, said)
                captions.append(CaptionWord(start, end, winner, len(typed_at)))
        return captions


def _words_and_times(typing: list[list[TypedWord]]) -> tuple[list[list[str]], list[list[Seconds]]]:
    words = [[each.word for each in own] for own in typing]
    return words, [[each.time for each in own] for own in typing]


def _with_words(old: Sequence[TypedWord], words: Sequence[str]) -> list[TypedWord]:
    return [old[-1]._replace(word=word) for word in words]
