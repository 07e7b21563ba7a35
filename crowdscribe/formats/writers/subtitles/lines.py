"""Breaks a subtitle's text into lines."""

from collections.abc import Iterator
from itertools import pairwise

import regex

from crowdscribe.formats.writers.subtitles.breaks import break_costs, width

LINE_LENGTH = 42
LINES_PER_CUE = 2

_COST_OF_A_LINE = 100  # No break is so bad that one more line would be better.
_COST_OF_UNEVENNESS = 4
_COST_WITHIN_A_WORD = 5.0


def lines_of(text: str, language: str) -> list[str]:
    """As few as will hold it, of about one length, and broken between phrases."""
    if width(text) <= LINE_LENGTH:
        return [text]
    costs = {0: 0.0} | break_costs(text, language) | {len(text): 0.0}
    for start, end in pairwise(list(costs)):
        if width(word := text[start:end].rstrip()) > LINE_LENGTH:
            costs |= {start + place: _COST_WITHIN_A_WORD for place in _between_letters(word)}
    places = sorted(costs)
    best = {0: (0.0, 0)}  # for each place: the cost up to it, and where its last line starts
    for number, end in enumerate(places[1:], 1):
        choices: list[tuple[float, int]] = []
        for start in map(places.__getitem__, reversed(range(number))):
            length = width(text[start:end].rstrip())
            if length > LINE_LENGTH and choices:
                break
            cost = _COST_OF_A_LINE + unevenness(length) + costs[start]
            choices.append((best[start][0] + cost, start))
        best[end] = min(choices)
    cuts = [len(text)]
    while cuts[-1]:
        cuts.append(best[cuts[-1]][1])
    return [text[start:end].strip() for start, end in pairwise(reversed(cuts))]


def unevenness(length: int) -> float:
    return _COST_OF_UNEVENNESS * (1 - length / LINE_LENGTH) ** 2


def _between_letters(word: str) -> Iterator[int]:
    """A letter keeps its marks."""
    return (letter.start() for letter in regex.finditer(r"\X", word) if letter.start())
