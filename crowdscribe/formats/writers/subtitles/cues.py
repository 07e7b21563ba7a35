"""Cuts a transcript with timed words into subtitles, where a reader would expect a break."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from crowdscribe.formats.writers.passage import Passage
from crowdscribe.formats.writers.subtitles.breaks import break_costs, width
from crowdscribe.formats.writers.subtitles.files import Cue
from crowdscribe.formats.writers.subtitles.lines import LINE_LENGTH, LINES_PER_CUE, unevenness
from crowdscribe.formats.writers.subtitles.pacing import MAX_SECONDS, reading_seconds
from crowdscribe.formats.writers.written_words import written_words

_LINGER_SECONDS = 0.4
_LONG_PAUSE_SECONDS = 1.5
# Lines break between words, so two of them seldom hold twice the length of one.
_ROOM = LINES_PER_CUE * LINE_LENGTH - 8
_COST_OF_A_CUE = 0.3
_COST_OF_HURRY = 0.5  # for each second that a cue lacks
_FAIR_LINE_BREAK = 0.7  # One that costs no more is no reason for another cue.
_COST_OF_A_THIRD_LINE = 5.0


class _Unit(NamedTuple):
    """Text that stays together."""

    text: str
    start: float
    end: float
    cost: float  # of a cut before it


def cues_of(passage: Passage) -> list[Cue]:
    """All of the readable text, tags too, with each cue shown while its words are said."""
    voice = (passage.speaker, passage.language)
    if not (units := _units(passage)):
        return [Cue(passage.start, passage.end, passage.readable, *voice)]
    cuts = _best_cuts(units, width(f"{passage.speaker}: ") if passage.speaker else 0)
    cues = []
    for first, after in pairwise(cuts):
        latest = units[after].start if after < len(units) else passage.end
        end = min(units[after - 1].end + _LINGER_SECONDS, latest)
        text = "".join(unit.text for unit in units[first:after])
        cues.append(Cue(units[first].start, end, text, *voice))
    return cues


def _units(passage: Passage) -> list[_Unit]:
    """In a script without spaces each character has a time, and those of a word are joined."""
    costs = break_costs(passage.readable, passage.language)
    units: list[_Unit] = []
    offset = 0
    for text, start, end, _ in written_words(passage):
        if not units:
            units.append(_Unit(text, start, end, 0))
        elif offset in costs:
            units.append(_Unit(text, start, end, costs[offset] - min(start - units[-1].end, 0.5)))
        else:
            units[-1] = units[-1]._replace(text=units[-1].text + text, end=end)
        offset += len(text)
    return units


def _best_cuts(units: Sequence[_Unit], name_width: int) -> list[int]:
    """The cheapest way through: few cues, even and unhurried, cut between phrases and at pauses."""
    edges = [0, *accumulate((width(unit.text) for unit in units), initial=name_width)]
    del edges[1]  # The name is part of the first unit.
    best = [(0.0, 0)]  # for each number of units: the cost so far, and where its last cue starts
    for after in range(1, len(units) + 1):
        choices: list[tuple[float, int]] = []
        text, said_until = "", units[after - 1].end
        until = units[after].start if after < len(units) else said_until + _LINGER_SECONDS
        for first in reversed(range(after)):
            unit = units[first]
            text = unit.text + text
            length = edges[after] - edges[first]
            if choices and (
                length > _ROOM
                or said_until - unit.start > MAX_SECONDS - _LINGER_SECONDS
                or units[first + 1].start - unit.end > _LONG_PAUSE_SECONDS
            ):
                break
            hurry = max(0, reading_seconds(text) - (until - unit.start))
            cost = _COST_OF_A_CUE + (1 - length / _ROOM) ** 2 + _COST_OF_HURRY * hurry
            cost += _line_break_cost(units, edges, first, after)
            choices.append((best[first][0] + cost + unit.cost, first))
        best.append(min(choices))
    cuts = [len(units)]
    while cuts[-1]:
        cuts.append(best[cuts[-1]][1])
    return cuts[::-1]


def _line_break_cost(units: Sequence[_Unit], edges: Sequence[int], first: int, after: int) -> float:
    """Of the break that this cue's lines would have. `edges` are the widths up to each unit."""
    start, end = edges[first], edges[after]
    if end - start <= LINE_LENGTH:
        return 0
    fitting = range(
        bisect_left(edges, end - LINE_LENGTH, first + 1, after),
        bisect_right(edges, start + LINE_LENGTH, first + 1, after),
    )
    at = min(
        fitting,
        key=lambda at: units[at].cost + unevenness(edges[at] - start) + unevenness(end - edges[at]),
        default=None,
    )
    return _COST_OF_A_THIRD_LINE if at is None else max(units[at].cost - _FAIR_LINE_BREAK, 0)
