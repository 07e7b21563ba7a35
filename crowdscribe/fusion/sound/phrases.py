"""Which wordings of a clip's doubtful stretches are worth trying against the sound.

Neighbouring slots must be heard together: "a fence" and "offence" fit equally well, while "fence"
alone or "a offence" fit badly.
"""

import heapq
import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

Wording = tuple[str, ...]  # a word or "" for each slot of a stretch
Chances = Sequence[Mapping[str, float]]  # by slot and word

_HOPELESS = 0.004
_LONGEST_STRETCH = 6  # slots
_LIKELIEST = 12
_MOST_ROWS = 12


def likeliest_row(chances: Chances) -> list[str]:
    return [max(slot, key=slot.__getitem__) for slot in chances]


def doubtful_stretches(chances: Chances) -> Iterator[range]:
    doubts = [sorted([0, *slot.values()])[-2] for slot in chances]
    for doubtful, group in groupby(range(len(doubts)), key=lambda slot: doubts[slot] > _HOPELESS):
        run = list(group) if doubtful else []
        while run:
            cut = len(run)
            if cut > _LONGEST_STRETCH:
                places = range(_LONGEST_STRETCH // 2, _LONGEST_STRETCH + 1)
                cut = min(places, key=lambda at: doubts[run[at - 1]] * doubts[run[at]])
            yield range(run[0], run[0] + cut)
            del run[:cut]


def wordings(chances: Chances, rows: Sequence[Sequence[str]], stretch: range) -> list[Wording]:
    """The likeliest ones, those that someone typed, and the likeliest with any one word changed."""
    slots = [
        {word: chance for word, chance in chances[slot].items() if chance > _HOPELESS}
        for slot in stretch
    ]
    beam: list[tuple[float, Wording]] = [(0, ())]
    for slot in slots:
        longer = (
            (cost - math.log(chance), (*words, word))
            for cost, words in beam
            for word, chance in slot.items()
        )
        beam = heapq.nsmallest(_LIKELIEST, longer)
    best = beam[0][1]
    typed = (tuple(row[stretch.start : stretch.stop]) for row in rows[:_MOST_ROWS])
    hopeful = (words for words in typed if all(map(dict.__contains__, slots, words)))
    changed = (
        (*best[:at], word, *best[at + 1 :]) for at, slot in enumerate(slots) for word in slot
    )
    return list(dict.fromkeys([*(words for _, words in beam), *hopeful, *changed]))
