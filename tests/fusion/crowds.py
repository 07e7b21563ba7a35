"""Simulated crowds whose truth is known."""

import random

from crowdscribe import Answer

WORDS = [f"{one}{other}" for one in ("ba", "ko", "mi", "su", "te") for other in "lmnprstvxz"]


def simulated_crowd(error_rates, clips=60, seed=0):
    """The true texts, and an answer to each from every worker, who replaces words at a rate."""
    draw = random.Random(seed)
    gold = {f"clip{n:03}": draw.sample(WORDS, 10) for n in range(clips)}
    answers = [
        Answer(
            clip, worker, " ".join(draw.choice(WORDS) if draw.random() < rate else w for w in said)
        )
        for clip, said in gold.items()
        for worker, rate in error_rates.items()
    ]
    return {clip: " ".join(said) for clip, said in gold.items()}, answers
