"""The model definition (mdef): which senones and transitions each phone in context uses."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crowdscribe.audio.samples import Integers

SILENCE = "SIL"
INTERNAL, BEGIN, END, SINGLE = range(4)  # a phone's position in its word
POSITION_LETTERS = "ibes"


@dataclass(frozen=True, eq=False)
class Phones:
    """A *unit* is one HMM: the base phones come first, in order, and then the triphones."""

    names: tuple[str, ...]
    fillers: tuple[bool, ...]
    triphones: Integers  # [triphone, (position, base, left, right)]
    senones: Integers  # [unit, state]
    transition_matrix: Integers  # [unit]

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names)}

    @property
    def states(self) -> int:
        return int(self.senones.shape[1])

    @cached_property
    def senone_count(self) -> int:
        return int(self.senones.max()) + 1

    @cached_property
    def base_of_unit(self) -> Integers:
        return np.concatenate([np.arange(len(self.names)), self.triphones[:, 1]])

    @cached_property
    def phone_state_of_senone(self) -> Integers:
        """For each senone, its base phone * states + its state."""
        numbers = np.zeros(self.senone_count, np.int64)
        # Reversed, so that the first unit to use a senone decides, as in pocketsphinx.
        of_unit = self.base_of_unit[:, None] * self.states + np.arange(self.states)
        numbers[self.senones[::-1]] = of_unit[::-1]
        return numbers

    @cached_property
    def phone_of_senone(self) -> Integers:
        return self.phone_state_of_senone // self.states

    @cached_property
    def unit_in_context(self) -> Integers:
        """[position, base, left, right], with pocketsphinx's back-off for unseen triphones."""
        count, silence = len(self.names), self.index[SILENCE]
        seen = np.full((4, count, count, count), -1, np.int32)
        seen[tuple(self.triphones.T)] = count + np.arange(len(self.triphones))
        context = np.where(self.fillers, silence, np.arange(count))
        seen = seen[:, :, context][:, :, :, context]
        units = seen.copy()
        for other in seen:
            units = np.where(units < 0, other, units)
        beside_silence = np.broadcast_arrays(
            units[INTERNAL],
            units[BEGIN, :, silence][:, None, :],
            units[END, :, :, silence][:, :, None],
            units[SINGLE, :, silence, silence][:, None, None],
        )
        units = np.where(units < 0, np.stack(beside_silence), units)
        return np.where(units < 0, np.arange(count, dtype=np.int32)[:, None, None], units)
