"""Cuts a transcript with timed words into subtitles, where a reader would expect a break."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from crowdscribe.formats.writers.passage import Passage
from crowdscribe.formats.writers.subtitles.breaks import break_costs, width
from crowdscribe.formats.writers.subtitles.files import Cue
from crowdscribe.formats.writers.subtitles.lines import LINE_LENGTH, LINES_PER_CUE
from crowdscribe.formats.writers.subtitles.pacing import MAX_SECONDS, reading_seconds
from crowdscribe.formats.writers.written_words import written_words

_LINGER_SECONDS = 0.4
_LONG_PAUSE_SECONDS = 1.5
# Lines break between words, so two of them seldom hold twice the length of one.
_ROOM = LINES_PER_CUE * LINE_LENGTH - 8
_COST_OF_A_CUE = 0.3
_COST_OF_HURRY = 0.5  # for each second that a cue lacks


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
    best = [(0.0, 0)]  # for each number of units: the cost so far, and where its last cue starts
    for after in range(1, len(units) + 1):
        choices: list[tuple[float, int]] = []
        text, said_until = "", units[after - 1].end
        until = units[after].start if after < len(units) else said_until + _LINGER_SECONDS
        for first in reversed(range(after)):
            unit = units[first]
            text = unit.text + text
            length = width(text) + (name_width if first == 0 else 0)
            if choices and (
                length > _ROOM
                or said_until - unit.start > MAX_SECONDS - _LINGER_SECONDS
                or units[first + 1].start - unit.end > _LONG_PAUSE_SECONDS
            ):
                break
            hurry = max(0, reading_seconds(text) - (until - unit.start))
            cost = _COST_OF_A_CUE + (1 - length / _ROOM) ** 2 + _COST_OF_HURRY * hurry
            choices.append((best[first][0] + cost + unit.cost, first))
        best.append(min(choices))
    cuts = [len(units)]
    while cuts[-1]:
        cuts.append(best[cuts[-1]][1])
    return cuts[::-1]
