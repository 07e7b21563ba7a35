"""Simulated typists who follow their cues, for the demo, the tests and tuning."""

import random
import string
from collections.abc import Iterator, Sequence

from crowdscribe.captions.turns import Turns, stagger
from crowdscribe.captions.words import TypedWord
from crowdscribe.engines.interface import HeardWord

_FORGOTTEN = 4.5  # seconds behind at which a typist loses the thread, and starts afresh


def simulate_typists(speech: Sequence[HeardWord], count: int, seed: int) -> list[TypedWord]:
    """The typists are called sim-1, sim-2 and so on. Their words are in the order typed."""
    generator = random.Random(seed)
    typed = [
        word
        for number, turns in enumerate(stagger(count), 1)
        for word in _typing(f"sim-{number}", speech, turns, generator)
    ]
    return sorted(typed, key=lambda word: word.time)


def _typing(
    name: str, speech: Sequence[HeardWord], turns: Turns, generator: random.Random
) -> Iterator[TypedWord]:
    pace, reaction = 1 / generator.uniform(4.5, 9), generator.uniform(0.5, 1.8)
    slips, free_at, lost = generator.uniform(0.05, 0.25), 0.0, False
    for _, end, word, _ in speech:
        attending = turns.cover(end + generator.gauss(0, 0.2))
        lost = free_at > end + (reaction if lost else _FORGOTTEN)
        if lost or not attending or generator.random() < slips / 4:
            continue
        if generator.random() < slips:
            word = _mistyped(word, generator)
        first_key = max(free_at, end + reaction * generator.lognormvariate(0, 0.25))
        free_at = first_key + (len(word) + 1) * pace * generator.lognormvariate(0, 0.25)
        yield TypedWord(name, round(free_at, 2), word)


def _mistyped(word: str, generator: random.Random) -> str:
    place = generator.randrange(len(word))
    stray = generator.choice(string.ascii_lowercase)
    before, letter, after = word[:place], word[place], word[place + 1 :]
    slips = [before + after, before + stray + after, before + after[:1] + letter + after[1:]]
    return generator.choice(slips) or word
