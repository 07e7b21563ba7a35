"""Cuts a transcript with timed words into subtitles, where a reader would expect a break."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from crowdscribe.formats.writers.passage import Passage
from crowdscribe.formats.writers.subtitles import LINE_LENGTH, LINES_PER_CUE, Cue
from crowdscribe.text.normalise import typed_pieces

MAX_SECONDS = 7
_LINGER_SECONDS = 0.4
_LEAST_SECONDS = 1
_LONG_PAUSE_SECONDS = 1.5
# Lines break between words, so two of them seldom hold twice the length of one.
_ROOM = LINES_PER_CUE * LINE_LENGTH - 8
_SENTENCE_END = re.compile(r"[.!?…。！？؟।][\"”’»)]*\s*$")
_CLAUSE_END = re.compile(r"[,;:–—、，；：،][\"”’»)]*\s*$")


def cues_of(passage: Passage) -> list[Cue]:
    """All of the readable text, tags too, with each cue shown while its words are said."""
    units = list(_units(passage))
    if not units:
        return [Cue(passage.start, passage.end, passage.readable, passage.speaker)]
    cuts = _best_cuts(units, len(f"{passage.speaker}: ") if passage.speaker else 0)
    cues = []
    for first, after in pairwise(cuts):
        start = units[first].start
        latest = units[after].start if after < len(units) else passage.end
        end = min(max(units[after - 1].end + _LINGER_SECONDS, start + _LEAST_SECONDS), latest)
        text = "".join(unit.text for unit in units[first:after])
        cues.append(Cue(start, end, text, passage.speaker))
    return cues


def _units(passage: Passage) -> Iterator[Cue]:
    """The text in the shortest stretches that have a time: "1898," is three spoken words."""
    text, words = passage.readable, passage.words
    pieces = typed_pieces(text, passage.language) if words else []
    total = sum(len(piece.words) for piece in pieces)
    edges = [(0, 0)]  # where each stretch starts, in the text and among the words
    searched = spoken = 0
    for piece in pieces:
        opening = piece.typed.split()[0]
        if (offset := text.find(opening, searched)) >= 0:
            searched = offset + len(opening)
            if (word := spoken * len(words) // total) > edges[-1][1]:
                edges.append((offset, word))
        spoken += len(piece.words)
    for (offset, word), (end, after) in pairwise(
        [*edges, (len(text), len(words))] if words else []
    ):
        yield Cue(words[word].start, words[after - 1].end, text[offset:end])


def _best_cuts(units: Sequence[Cue], name_length: int) -> list[int]:
    """The cheapest way through: few cues of even length, cut at punctuation and at pauses."""
    best = [(0.0, 0)]  # for each number of units: the cost so far, and where its last cue starts
    for after in range(1, len(units) + 1):
        choices: list[tuple[float, int]] = []
        length = 0
        for first in reversed(range(after)):
            length += len(units[first].text) + (name_length if first == 0 else 0)
            if choices and (
                length > _ROOM
                or units[after - 1].end - units[first].start > MAX_SECONDS - _LINGER_SECONDS
                or units[first + 1].start - units[first].end > _LONG_PAUSE_SECONDS
            ):
                break
            cut = _cost_of_cut(units[first - 1], units[first]) if first else 0
            choices.append((best[first][0] + 0.3 + (1 - length / _ROOM) ** 2 + cut, first))
        best.append(min(choices))
    cuts = [len(units)]
    while cuts[-1]:
        cuts.append(best[cuts[-1]][1])
    return cuts[::-1]


def _cost_of_cut(before: Cue, after: Cue) -> float:
    grammar = (
        0 if _SENTENCE_END.search(before.text) else 0.4 if _CLAUSE_END.search(before.text) else 1
    )
    return grammar - min(after.start - before.end, 0.5)


def clock(seconds: float) -> str:
    """A place in a recording, as a player shows it."""
    minutes, rest = divmod(int(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )
