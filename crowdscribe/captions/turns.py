"""Staggered turns, so that typists who each keep up for a few seconds cover everything."""

from typing import NamedTuple

from crowdscribe.audio.samples import Seconds

_TURN: Seconds = 3  # about eight words: what one can hold in mind
_LONGEST_CYCLE: Seconds = 9  # further typists overlap more, and do not rest longer
_OVERLAP: Seconds = 0.5  # at least, since shared words tie one turn to the next


class Turns(NamedTuple):
    """A turn lasts `length`, and one begins at `offset` and every `cycle` before and after."""

    offset: Seconds
    length: Seconds
    cycle: Seconds

    def cover(self, time: Seconds) -> bool:
        return (time - self.offset) % self.cycle < self.length


def stagger(typists: int) -> list[Turns]:
    """A lone typist's turn never ends."""
    cycle = max(_TURN, min(typists * (_TURN - _OVERLAP), _LONGEST_CYCLE))
    return [Turns(cycle * place / typists, _TURN, cycle) for place in range(typists)]
