"""Sharing the model queue. Long work runs in lanes, each of which keeps going to the back."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

import numpy as np

from crowdscribe.engines.interface import Recogniser

Item = TypeVar("Item")

LANES = 16  # the most workers that one piece of work can keep busy
TURN_SECONDS = 3
# Where two models take turns on one worker, loading them then takes at most a fifth of its time.
_TURN_PER_LOADING = 4


def warmed_up(recogniser: Recogniser) -> float:
    """Load its model, and return the length of the turn that this is worth."""
    started = time.monotonic()
    recogniser.recognise(np.zeros(0, np.int16))
    return turn_after(time.monotonic() - started, TURN_SECONDS)


def turn_after(loading_seconds: float, least: float) -> float:
    return max(least, _TURN_PER_LOADING * loading_seconds)


def for_a_turn(items: Iterable[Item], seconds: float) -> Iterator[Item]:
    """At least one, and more until the time is up."""
    until = time.monotonic() + seconds
    for item in items:
        yield item
        if time.monotonic() >= until:
            return
