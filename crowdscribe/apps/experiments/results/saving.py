"""From what each system heard to an experiment's stored results and models."""

from dataclasses import dataclass, field
from typing import Any

from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.corpus.models import MAX_NAME, StoredModel
from crowdscribe.apps.corpus.speech_models.stored_files import ModelFiles
from crowdscribe.apps.experiments.dataset import total_seconds
from crowdscribe.apps.experiments.models import Experiment
from crowdscribe.apps.experiments.plan import AT_WORK, BASELINE, PAPER_METHOD
from crowdscribe.apps.experiments.results import figures
from crowdscribe.apps.experiments.results.recommendation import beats_baseline, loses_to_incumbent
from crowdscribe.apps.experiments.splits import DEV, TEST, TRAIN
from crowdscribe.apps.experiments.steps.trials import Candidate, Trials


@dataclass
class Row:
    system: str
    label: str
    candidate: Candidate
    # For fine-tuning:
    training: dict[str, Any] | None = None
    clip_ids: list[int] = field(default_factory=list)

    @property
    def is_incumbent(self) -> bool:
        return self.system in (BASELINE, AT_WORK)


def about_the_data(trials: Trials) -> dict[str, Any]:
    parts = {part: trials.dataset.part(part) for part in (TRAIN, DEV, TEST)}
    return {
        "parts": {
            part: {"clips": len(samples), "seconds": total_seconds(samples)}
            for part, samples in parts.items()
        },
        "dev_seconds_decoded": total_seconds(trials.dev),
        "test_clips_with_gold": sum(sample.gold is not None for sample in parts[TEST]),
    }


class Table:
    """The incumbents' rows come first, so that a tie on dev goes to them."""

    def __init__(self, trials: Trials, rows: list[Row], heard: list[dict[str, str]]) -> None:
        self._run, self._rows, self._heard = trials.run, rows, heard
        plan, self._test = trials.plan, trials.dataset.part(TEST)
        compared = {
            row.system: figures.comparisons(self._test, texts, plan.language)
            for row, texts in zip(rows, heard, strict=True)
        }
        rivals = {row.system: row.system for row in rows if row.is_incumbent}
        if plain := [s for s in plan.systems if s.transcripts == "rover" and s.key in compared]:
            rivals["rover"] = max(plain, key=lambda system: system.method == PAPER_METHOD).key
        self._figures = [
            figures.describe(
                self._test,
                compared[row.system],
                {name: compared[rival] for name, rival in rivals.items() if rival != row.system},
                plan.seed,
            )
            | ({"training": row.training} if row.training else {})
            for row in rows
        ]
        self._dev_wers = [figures.corpus_wer(trials.dev, texts, plan.language) for texts in heard]
        winner = self._dev_wers.index(min(self._dev_wers))
        holds = beats_baseline(own := self._figures[winner]) and not loses_to_incumbent(own)
        self.recommended = rows[winner] if holds and not rows[winner].is_incumbent else None

    def save(self, experiment: Experiment, base: ModelFiles) -> None:
        """With the experiment's findings."""
        with self._run.writing():
            experiment.refresh_from_db(fields=["name"])  # Its models are named after it.
            experiment.save(update_fields=["findings"])
            for row, heard, own, dev_wer in zip(
                self._rows, self._heard, self._figures, self._dev_wers, strict=True
            ):
                result = experiment.results.create(
                    system=row.system,
                    label=row.label,
                    wer=own["wer"]["estimate"],
                    ser=own["ser"]["estimate"],
                    dev_wer=dev_wer,
                    recommended=row is self.recommended,
                    figures=own,
                    hypotheses={sample.name: heard[sample.name] for sample in self._test},
                )
                is_new = row.candidate.by_speaker or row.candidate.shared != base
                if is_new and row.system != AT_WORK:
                    result.speech_models.set(_stored_models(experiment, row))


def _stored_models(experiment: Experiment, row: Row) -> list[StoredModel]:
    project, name = experiment.project, f"{experiment.name}: {row.label}"
    named = {f"{name}, for {speaker}": model for speaker, model in row.candidate.by_speaker.items()}
    stored = [
        project.speech_models.create(
            name=title[:MAX_NAME],
            language=model.language,
            adapted=True,
            neural=experiment.plan.is_neural,
            parts=model.to_json(),
        )
        for title, model in (named or {name: row.candidate.shared}).items()
    ]
    for group in in_groups(row.clip_ids):
        stored[0].trained_on.add(*project.clips.filter(pk__in=group))
    return stored
