"""What one person is shown of a draft, and how their reply becomes an answer.

A sheet knows which error was planted, so it stays on the server: a page gets only its
`shown_words` and the places of its doubts, or else its `questions`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from random import Random
from typing import Any, NamedTuple, Self

from rapidfuzz.distance import Levenshtein

from crowdscribe.errors import InputError
from crowdscribe.formats.draft import Draft
from crowdscribe.fusion.reviewing.doubts import Doubted, Kind, wordings
from crowdscribe.fusion.reviewing.planting import Plant, choose_plant
from crowdscribe.fusion.reviewing.spelling import core, in_place_of, letters, written_words
from crowdscribe.fusion.reviewing.weeding import weed
from crowdscribe.text.words import join_words

NOTHING_SAID, UNSETTLED = "-", "?"  # lines of a reply
GAP = "…"
_CONTEXT = 3  # words that are shown and played on either side of a doubt
_UNDERSTATED = 2  # a draft may have this many times the errors that are expected of it
_MARGIN = 0.2  # seconds


class Doubt(NamedTuple):
    first: int
    stop: int
    start: float | None  # of what is played, in seconds
    end: float | None
    options: tuple[str, ...] = ()


class Question(NamedTuple):
    before: str
    after: str
    start: float | None
    end: float | None
    options: tuple[str, ...]


class Reading(NamedTuple):
    text: str  # the whole draft as they left it, with no planted error
    mended: bool | None = None  # the planted error, if there was one
    luck: float = 0  # the chance of mending it by choosing at random
    words: int = 0  # of a draft to correct
    overreach: float = 0  # its words that they changed, less the most that are likely to be wrong


@dataclass(frozen=True, slots=True)
class Sheet:
    kind: Kind
    words: tuple[str, ...]  # the draft's own
    doubts: tuple[Doubt, ...]
    plant: Plant | None
    errors: float  # expected, in the draft

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        doubts = (
            Doubt(first, stop, start, end, tuple(options))
            for first, stop, start, end, options in data["doubts"]
        )
        plant = Plant(data["plant"][0], tuple(data["plant"][1])) if data["plant"] else None
        return cls(Kind(data["kind"]), tuple(data["words"]), tuple(doubts), plant, data["errors"])

    @property
    def draft_text(self) -> str:
        return join_words(self.words)

    @property
    def heard(self) -> frozenset[int] | None:
        """The words on which the answer has a say, if not all."""
        if self.kind == Kind.CORRECT:
            return None
        real = (doubt for doubt in self.doubts if not self._is_planted(doubt))
        return frozenset(at for doubt in real for at in range(doubt.first, doubt.stop))

    def seconds_to_hear(self, clip_seconds: float) -> float:
        if self.kind == Kind.CORRECT:
            return clip_seconds
        total = reached = 0.0
        for doubt in self.doubts:
            if doubt.start is None or doubt.end is None:
                return clip_seconds
            total += max(doubt.end - max(doubt.start, reached), 0)
            reached = max(reached, doubt.end)
        return min(total, clip_seconds)

    def shown_words(self) -> list[str]:
        """Of a draft to correct."""
        words = list(self.words)
        if self.plant:
            words[self.plant.at] = in_place_of(words[self.plant.at], self.plant.decoys[0])
        return words

    def questions(self) -> list[Question]:
        """Of doubts to settle. No question's context gives away the machine's pick in another."""
        asked = {at for doubt in self.doubts for at in range(doubt.first, doubt.stop)}
        words = [GAP if at in asked else word for at, word in enumerate(self.words)]
        return [
            Question(
                _context(words[max(first - _CONTEXT, 0) : first]),
                _context(words[stop : stop + _CONTEXT]),
                start,
                end,
                options,
            )
            for first, stop, start, end, options in self.doubts
        ]

    def read(self, reply: str) -> Reading:
        """A reply is the corrected text, or else a line for each doubt with what is said there."""
        if self.kind == Kind.SETTLE:
            return self._settled([" ".join(line.split()) for line in reply.split("\n")])
        text, mended = reply, None
        if self.plant:
            text, mended = weed(self.words, self.plant.at, self.plant.decoys[0], reply)
        own, theirs = (list(map(letters, written_words(one))) for one in (self.draft_text, text))
        changed = min(Levenshtein.distance(own, theirs), len(own))
        return Reading(text, mended, 0, len(own), changed - _UNDERSTATED * self.errors)

    def _settled(self, lines: list[str]) -> Reading:
        if len(lines) != len(self.doubts) or {"", UNSETTLED}.intersection(lines):
            raise InputError("Each doubt needs an answer.")
        words, mended, luck = list(self.words), None, 0.0
        decoys = set(map(letters, self.plant.decoys if self.plant else ()))
        for doubt, line in reversed(list(zip(self.doubts, lines, strict=True))):
            own = join_words(words[doubt.first : doubt.stop])
            if self._is_planted(doubt):
                mended = letters(line) == letters(own)
                luck = (core(own) in doubt.options) / len(doubt.options)
            elif line == NOTHING_SAID:
                del words[doubt.first : doubt.stop]
            elif line in doubt.options or decoys.isdisjoint(map(letters, [line, *line.split()])):
                words[doubt.first : doubt.stop] = [in_place_of(own, core(line) or core(own))]
        return Reading(join_words(words), mended, luck)

    def _is_planted(self, doubt: Doubt) -> bool:
        return self.plant is not None and doubt.first == self.plant.at


def _context(words: list[str]) -> str:
    return join_words(word for last, word in pairwise(["", *words]) if not word == last == GAP)


def make_sheet(
    kind: Kind, doubted: Doubted, vocabulary: Sequence[str] | None, language: str, random: Random
) -> Sheet | None:
    """With a `vocabulary`, an error is planted if one can be. None if there is nothing to show."""
    if kind == Kind.BLIND or not doubted.helps:
        return None
    make = _to_correct if kind == Kind.CORRECT else _to_settle
    doubts, plant = make(doubted, vocabulary, language, random)
    if kind == Kind.SETTLE and not doubts:
        return None
    words = tuple(word.text for word in doubted.draft.words)
    in_order = tuple(sorted(doubts, key=lambda doubt: doubt.first))
    return Sheet(kind, words, in_order, plant, round(doubted.errors, 3))


def _to_correct(
    doubted: Doubted, vocabulary: Sequence[str] | None, language: str, random: Random
) -> tuple[list[Doubt], Plant | None]:
    marked, plant = doubted.marked(), None
    if vocabulary is not None:
        plant = choose_plant(doubted, vocabulary, language, random, marked)
    # It is marked as often as a real error is, so neither a mark nor the lack of one tells.
    if plant and random.random() < doubted.chances[marked].sum() / doubted.errors:
        marked.append(plant.at)
    return [_doubt(doubted.draft, range(at, at + 1), 1) for at in marked], plant


def _to_settle(
    doubted: Doubted, vocabulary: Sequence[str] | None, language: str, random: Random
) -> tuple[list[Doubt], Plant | None]:
    draft, plant = doubted.draft, None
    asked = {one: wordings(draft.words[one.start : one.stop]) for one in doubted.stretches()}
    if asked and vocabulary is not None:
        near = {at for one in asked for at in range(one.start - 1, one.stop + 1)}
        plant = choose_plant(doubted, vocabulary, language, random, near)
    if plant:
        # It has as many options as a real doubt. Where those have one, it is the wrong one.
        count = len(random.choice(list(asked.values())))
        right = [core(draft.words[plant.at].text)] * (count > 1)
        plant = Plant(plant.at, plant.decoys[: count - len(right)])
        asked[range(plant.at, plant.at + 1)] = [*right, *plant.decoys]
    return [
        _doubt(draft, stretch, _CONTEXT)._replace(options=tuple(random.sample(own, len(own))))
        for stretch, own in asked.items()
    ], plant


def _doubt(draft: Draft, stretch: range, context: int) -> Doubt:
    played = draft.words[max(stretch.start - context, 0) : stretch.stop + context]
    start, end = played[0].start, played[-1].end
    if start is None or end is None:
        return Doubt(stretch.start, stretch.stop, None, None)
    times = round(max(start - _MARGIN, 0), 2), round(max(start, end) + _MARGIN, 2)
    return Doubt(stretch.start, stretch.stop, *times)
