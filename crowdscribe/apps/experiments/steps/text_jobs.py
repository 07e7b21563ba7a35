"""An experiment's steps that work on text: scoring, fusion and the language model."""

from collections.abc import Sequence
from typing import Any

from crowdscribe.apps.consensus import evidence
from crowdscribe.apps.corpus.speech_models.stored_files import load, store_file, zip_of
from crowdscribe.apps.experiments.dataset import thaw, total_seconds, write_json
from crowdscribe.apps.experiments.plan import PAPER_LANGUAGE_WEIGHT, Plan
from crowdscribe.apps.experiments.splits import DEV
from crowdscribe.apps.experiments.steps.training_text import Source, TrainingText
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.text.normalise import spoken_words


def _training_text(run: Run, data: str, plan: dict[str, Any]) -> TrainingText:
    return TrainingText(run.project, thaw(data), Plan.from_json(plan))


@job_kind("adaptation.listen", Queue.BULK)
def listen(run: Run, data: str, clips: Sequence[str]) -> None:
    dataset, names = thaw(data), set(clips)
    evidence.measure(run, dataset.evidence_inputs([s for s in dataset.samples if s.name in names]))


@job_kind("adaptation.write_lessons", Queue.BULK)
def write_training_clips(
    run: Run, data: str, plan: dict[str, Any], sources: Sequence[Sequence[Any]]
) -> list[dict[str, Any]]:
    text = _training_text(run, data, plan)
    trainer = load(text.dataset.base).trainer()
    written = []
    for done, source in enumerate(sources):
        run.report(done / len(sources))
        clips = text.clips(Source(*source))
        written.append(
            {
                "file": write_json(run.project, clips) if clips else None,
                "seconds": total_seconds(clips),
                "oov_rate": trainer.oov_rate([word for each in clips for word in each.words]),
            }
        )
    return written


@job_kind("adaptation.score_against_gold", Queue.BULK)
def score_against_gold(
    run: Run, data: str, plan: dict[str, Any], points: Sequence[Sequence[float]]
) -> list[float]:
    return _training_text(run, data, plan).gold_wers(points)


@job_kind("adaptation.build_language_model", Queue.BULK)
def build_language_model(run: Run, data: str, plan: dict[str, Any]) -> dict[str, Any]:
    text = _training_text(run, data, plan)
    base = load(text.dataset.base)
    adapted = base.trainer().adapt_language_model(
        text.sentences(),
        weight=PAPER_LANGUAGE_WEIGHT if text.plan.language_model == "paper" else None,
        dev=[spoken_words(s.rover, base.language) for s in text.dataset.part(DEV)],
    )
    return {
        "file": store_file(run.project, zip_of(adapted.write)),
        "weight": adapted.weight,
        "new_words": adapted.new_words,
        "base_perplexity": adapted.base_perplexity,
        "perplexity": adapted.perplexity,
        "alone": not base.can_recognise,
    }
