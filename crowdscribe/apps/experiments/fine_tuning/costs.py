"""How long a round's stages should take. The figures are Parakeet's."""

from collections.abc import Sequence

from crowdscribe.apps.experiments.dataset import Sample, capped_dev, total_seconds
from crowdscribe.apps.experiments.plan import CURVE_SHARES, Plan, System
from crowdscribe.apps.experiments.splits import TEST, TRAIN
from crowdscribe.engines.neural.training.schedule import epochs_for

# CPU seconds for a second of audio.
SCORING, DRAFTING, FROZEN_LAYERS, PREPARING, EPOCH, DECODING = 0.02, 0.15, 0.05, 0.05, 0.19, 0.09
SECONDS_TO_LOAD, SECONDS_TO_FUSE = 16, 2
MOST_CORES = 4
_CHECKS_ON_DEV = 3


def trainings(plan: Plan) -> list[tuple[System, float]]:
    """In order, each with its share of the training clips."""
    smaller = [(plan.on_curve, share) for share in CURVE_SHARES if plan.curve]
    return [(system, 1.0) for system in plan.systems] + smaller


def needs_drafts(plan: Plan) -> bool:
    return any(system.transcripts in ("best", "drafts") for system in plan.systems)


def round_seconds(plan: Plan, samples: Sequence[Sample]) -> dict[str, float]:
    """CPU seconds for each stage, in order, with nothing cached."""
    train = [sample for sample in samples if sample.part == TRAIN]
    test = total_seconds(sample for sample in samples if sample.part == TEST)
    dev, heard = total_seconds(capped_dev(samples, plan)), total_seconds(train)
    stages = {
        "base": SECONDS_TO_FUSE,
        "listen": heard * SCORING,
        "draft": (SECONDS_TO_LOAD + heard * DRAFTING) * needs_drafts(plan),
        "fuse": SECONDS_TO_FUSE,
    }
    models = 1
    for number, (system, share) in enumerate(trainings(plan)):
        own = [one for one in train if one.gold or system.transcripts != "gold"]
        epochs = epochs_for(round(len(own) * share))
        learning = total_seconds(own) * share * (PREPARING + epochs * EPOCH)
        stages[f"train {number}"] = learning + _CHECKS_ON_DEV * dev * DECODING if own else 0
        models += bool(own)
    stages["train 0"] += SECONDS_TO_LOAD + (heard + dev) * FROZEN_LAYERS
    stages["decode"] = test * FROZEN_LAYERS + models * (dev + test) * DECODING
    return stages
