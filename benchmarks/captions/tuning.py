"""Tunes the `best` method's costs on the first two talks, from the present ones, and prints them.

Each round tries a random change and its opposite on one crew of typists, and moves towards the
better. The crews vary in size, in having sound, and in which of two simulations typed.
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.captions.talks import TUNING, Talk, talks
from crowdscribe.captions.best.captioner import BestCaptioner
from crowdscribe.captions.best.costs import TUNED, Costs
from crowdscribe.captions.methods import LIVE_HOLD
from crowdscribe.captions.replay import fixed_words, replay
from crowdscribe.captions.simulation import simulate_typists
from crowdscribe.captions.words import TypedWord
from crowdscribe.engines.english import english_trigrams
from crowdscribe.engines.interface import PartialHypothesis
from crowdscribe.text.metrics.error_rates import compare

SPREAD, STEP = 0.25, 0.05  # in the logarithms of the costs
QUICK_TICK, QUICK_BEAM = 20, 32


def crew(talk: Talk, generator: random.Random) -> list[TypedWord]:
    if generator.random() < 0.35:
        return simulate_typists(talk.gold, generator.randint(3, 7), generator.randrange(10**6))
    return talk.typed_by(generator.sample(talk.typists, generator.choice([2, 3, 5, 7, 7])))


def wer(
    costs: Costs, talk: Talk, typed: list[TypedWord], hypotheses: list[PartialHypothesis]
) -> float:
    captioner = BestCaptioner("en", english_trigrams(), LIVE_HOLD, QUICK_BEAM, costs=costs)
    words = fixed_words(replay(captioner, typed, hypotheses, QUICK_TICK))
    return compare([word.word for word in talk.gold], [word.word for word in words]).wer


def tune(material: list[Talk], rounds: int, seed: int) -> Iterator[Costs]:
    """Every 50 rounds, the mean of the later half of the way so far."""
    generator, noise = random.Random(seed), np.random.default_rng(seed)
    logs, path = np.zeros(len(TUNED)), []
    for _ in range(rounds):
        talk, change = generator.choice(material), noise.normal(size=len(logs))
        typed, hypotheses = crew(talk, generator), generator.choice([talk.hypotheses, []])
        ahead, behind = (
            wer(
                Costs(*(TUNED * np.exp(logs + sign * SPREAD * change)).tolist()),
                talk,
                typed,
                hypotheses,
            )
            for sign in (1, -1)
        )
        logs = logs - STEP * np.clip(5 * np.log(ahead / behind), -1, 1) * change
        path.append(logs)
        if len(path) % 50 == 0:
            settled = TUNED * np.exp(np.mean(path[len(path) // 2 :], axis=0))
            yield Costs(*(float(f"{value:.2g}") for value in settled))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("cache", type=Path, help="a folder for the recogniser's output")
    parser.add_argument("--rounds", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    material = talks(options.corpora, options.cache, TUNING)
    for costs in tune(material, options.rounds, options.seed):
        print(costs, flush=True)
