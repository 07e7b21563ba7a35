"""What an experiment would train on, and how long it would take, before it is started."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.consensus.models import FusionSettings
from crowdscribe.apps.corpus.speech_models.choice import base_models
from crowdscribe.apps.experiments.costs import stage_seconds
from crowdscribe.apps.experiments.dataset import Dataset, Sample, total_seconds
from crowdscribe.apps.experiments.plan import Plan
from crowdscribe.apps.experiments.splits import DEV, TEST, TRAIN
from crowdscribe.apps.experiments.steps.training_text import Source, TrainingText
from crowdscribe.apps.hits.counted_answers import BLIND, as_answers, counted

MOST_CLIPS_FUSED = 900  # while someone waits for the page


class Amount(NamedTuple):
    clips: int
    seconds: float


class Forecast(NamedTuple):
    parts: dict[str, Amount]
    cpu_seconds: float


def forecast(project: Project, plan: Plan, samples: Sequence[Sample]) -> Forecast:
    by_part = {part: [s for s in samples if s.part == part] for part in (TRAIN, DEV, TEST)}
    parts = {part: Amount(len(own), total_seconds(own)) for part, own in by_part.items()}
    if plan.least_confidence and not plan.is_neural:  # A round's samples already lack the others.
        parts[TRAIN] = _confident(project, plan, by_part[TRAIN])
    return Forecast(parts, sum(stage_seconds(plan, samples, parts[TRAIN].seconds).values()))


def _confident(project: Project, plan: Plan, train: list[Sample]) -> Amount:
    """Fused as the experiment fuses them: the stored consensus has other confidences."""
    drawn = train[:MOST_CLIPS_FUSED]  # They come in seeded order.
    clips = project.clips.filter(pk__in=[sample.id for sample in drawn])
    corrected = dict(
        clips.filter(consensus__corrected=True).values_list("pk", "consensus__readable")
    )
    answers = as_answers(counted(project).filter(BLIND, clip__in=clips))
    fusion = replace(FusionSettings.of(project).resolved(), language=plan.language)
    dataset = Dataset(
        base_models(project)[plan.language],
        fusion,
        [sample._replace(correction=corrected.get(sample.id)) for sample in drawn],
        sorted(answers, key=lambda answer: (answer.clip, answer.worker)),
    )
    kept = TrainingText(project, dataset, plan).clips(Source("best", fusion.alpha, fusion.beta))
    scale = len(train) / len(drawn)
    return Amount(round(len(kept) * scale), total_seconds(kept) * scale)
