"""How long an experiment's stages should take, for the form and for the progress bar."""

from collections.abc import Sequence
from itertools import accumulate

from crowdscribe.apps.experiments.dataset import Sample, capped_dev, total_seconds
from crowdscribe.apps.experiments.fine_tuning.costs import round_seconds
from crowdscribe.apps.experiments.plan import CURVE_SHARES, GRID, Plan
from crowdscribe.apps.experiments.splits import TEST, TRAIN
from crowdscribe.engines.registry import SPHINX, engine_named

# CPU seconds for a second of audio. Noisy audio decodes more slowly, and clean audio faster.
LISTENING = 0.02
ONE_PASS = 0.003
DECODING = 0.15
SECONDS_PER_STEP = 2


def stage_seconds(
    plan: Plan, samples: Sequence[Sample], kept: float | None = None
) -> dict[str, float]:
    """CPU seconds for each stage, in order, with nothing cached. `kept` is the audio trained on."""
    if plan.is_neural:
        return round_seconds(plan, samples)
    heard = total_seconds(sample for sample in samples if sample.part == TRAIN)
    train = heard if kept is None else kept
    test = total_seconds(sample for sample in samples if sample.part == TEST)
    dev = total_seconds(capped_dev(samples, plan))
    own_words = plan.language_model != "base"
    recipes = engine_named(SPHINX).RECIPES
    passes = [len(recipes[system.method].passes) for system in plan.systems]
    curve = CURVE_SHARES if plan.curve else []
    stages = {"listen": heard * LISTENING, "language model": 10.0 * own_words}
    tried = len(GRID) if plan.tuning == "decoding" else 0
    for name in ("alpha", "beta"):
        stages[f"{name} fuse"] = 0
        stages[f"{name} train"] = tried * (train * ONE_PASS + SECONDS_PER_STEP)
        stages[f"{name} decode"] = tried * (dev * DECODING + SECONDS_PER_STEP)
    stages["fuse"] = SECONDS_PER_STEP
    stages["train"] = (sum(passes) + passes[-1] * sum(curve)) * train * ONE_PASS
    stages["train"] += (sum(passes) + passes[-1] * len(curve)) * SECONDS_PER_STEP
    decoded = (1 + own_words + len(plan.systems)) * (dev + test) + len(curve) * test
    stages["decode"] = decoded * DECODING
    return stages


def stage_spans(plan: Plan, samples: Sequence[Sample]) -> dict[str, tuple[float, float]]:
    seconds = stage_seconds(plan, samples)
    edges = [passed / sum(seconds.values()) for passed in accumulate(seconds.values(), initial=0)]
    return {stage: (edges[index], edges[index + 1]) for index, stage in enumerate(seconds)}
