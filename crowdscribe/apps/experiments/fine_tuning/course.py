"""One round, from its frozen data to its results. Every round starts from the base model."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.speech_models.choice import files_of
from crowdscribe.apps.corpus.speech_models.stored_files import ModelFiles
from crowdscribe.apps.experiments.dataset import Sample, read_json, write_json
from crowdscribe.apps.experiments.fine_tuning import clips, costs, model_jobs, scratch
from crowdscribe.apps.experiments.fine_tuning.rounds import earlier_rounds
from crowdscribe.apps.experiments.fine_tuning.texts import write_tuning_clips
from crowdscribe.apps.experiments.models import Experiment
from crowdscribe.apps.experiments.plan import AT_WORK, BASELINE
from crowdscribe.apps.experiments.results import figures
from crowdscribe.apps.experiments.results.saving import Row, Table, about_the_data
from crowdscribe.apps.experiments.splits import TEST, TRAIN
from crowdscribe.apps.experiments.steps.training_text import TrainingClip
from crowdscribe.apps.experiments.steps.trials import Candidate, Trials
from crowdscribe.apps.jobs.run import Run
from crowdscribe.errors import InputError
from crowdscribe.text.normalise import spoken_words


def run_round(run: Run, experiment: Experiment) -> None:
    if not experiment.data:
        _freeze(run, experiment)
    scratch.require_clips(experiment)
    trials = Trials(run, experiment)
    if experiment.base is None:
        drafter = clips.required_base(run.project, experiment.plan.language)
        call = model_jobs.find_base(by=drafter.to_json())
        [experiment.base] = trials.gather([call], "base", "Fetching the base model")
        with run.writing():
            experiment.save(update_fields=["base"])
    trials.listen()
    _Round(trials, experiment).finish()
    scratch.clear_unused(run.project)


def _freeze(run: Run, experiment: Experiment) -> None:
    earlier = clips.earlier_data(run.project)
    experiment.data = clips.freeze_round(run.project, experiment.plan)
    with run.writing():
        Project.objects.select_for_update(no_key=True).get(pk=run.project.pk)
        if agrees := clips.earlier_data(run.project) <= earlier:
            experiment.save(update_fields=["data"])
    if not agrees:  # Another round has just given some of these clips their parts.
        run.give_way(0)


class _Round:
    def __init__(self, trials: Trials, experiment: Experiment) -> None:
        self.trials, self.experiment, self.plan = trials, experiment, experiment.plan
        self.base, self.test = experiment.base_files, trials.dataset.part(TEST)

    def finish(self) -> None:
        trained = self._train()
        rows = self._rows(trained)
        smaller = [one for one in trained if one["share"] < 1]
        before = earlier_rounds(self.experiment)
        adopted = [read_json(one.data).get("at_work") for one in [*before, self.experiment]]
        earlier = [(one, self._model_of(one, adopted)) for one in before]
        heard = self._decode(
            [row.candidate.shared for row in rows],
            [*map(self._tuned, smaller), *(model for _, model in earlier)],
        )
        table = Table(self.trials, rows, [heard[row.candidate.shared] for row in rows])
        standing = table.recommended or next(r for r in reversed(rows) if r.is_incumbent)
        source = Path(self.base.source)
        self.experiment.findings = about_the_data(self.trials) | {
            "base": source.name if source.is_absolute() else str(source),
            "judges": {"dev": _judges(self.trials.dev), "test": _judges(self.test)},
            "tuning": {},
            "training_seconds": max(one["seconds"] for one in trained),
            "curve": self._curve(trained, heard),
            "model": standing.candidate.shared.changes,
            "spent": self.trials.dataset.spent,
            "rounds": [
                {"experiment": pk, "spent": spent, "wer": self._interval(heard[model])}
                for pk, spent, model in [
                    (None, 0, self.base),
                    *((one.pk, (one.findings or {})["spent"], model) for one, model in earlier),
                    (self.experiment.pk, self.trials.dataset.spent, standing.candidate.shared),
                ]
            ],
        }
        table.save(self.experiment, self.base)

    def _train(self) -> list[dict[str, Any]]:
        """One after another, so that drafting never waits for more than a turn."""
        trials, pk, wanted = self.trials, self.experiment.pk, costs.trainings(self.plan)
        drafts = ""
        if costs.needs_drafts(self.plan):
            call = model_jobs.draft_training_clips(experiment_id=pk)
            [drafts] = trials.gather([call], "draft", "Drafting the training clips")
        pairs = [(system.transcripts, share) for system, share in wanted]
        call = write_tuning_clips(**trials.inputs, drafts=drafts, wanted=pairs)
        [written] = trials.gather([call], "fuse", "Fusing the training answers")
        dev = [
            TrainingClip(one.sound, one.seconds, spoken_words(one.reference, self.plan.language))
            for one in trials.dev
        ]
        dev_file, judge = write_json(trials.run.project, dev), " and ".join(_judges(trials.dev))
        trained = []
        for number, ((system, share), text) in enumerate(zip(wanted, written, strict=True)):
            if text["file"]:
                plot = system.key if share == 1 else ""
                call = model_jobs.fine_tune(
                    experiment_id=pk, plot=plot, train=text["file"], dev=dev_file, judge=judge
                )
                activity = f"Training: {system.label}{'' if plot else f', {share:.0%} of it'}"
                [outcome] = trials.gather([call], f"train {number}", activity)
                trained.append(text | outcome | {"system": system, "share": share})
        if not trained:
            raise InputError("No training clip has any of the transcripts that were ticked.")
        return trained

    def _tuned(self, training: dict[str, Any]) -> ModelFiles:
        return replace(self.base, changes=training["changes"] or self.base.changes)

    def _rows(self, trained: Iterable[dict[str, Any]]) -> list[Row]:
        rows = [Row(BASELINE, "Base model", Candidate(self.base))]
        stored = self.experiment.project.speech_models.filter(pk=self.trials.dataset.at_work or 0)
        for files in map(files_of, stored):
            if replace(files, changes=self.base.changes) == self.base:
                rows.append(Row(AT_WORK, "The model at work", Candidate(files)))
        for one in trained:
            if one["share"] == 1:
                facts = {name: one[name] for name in ("clips", "seconds", "dev_wer", "left_out")}
                sounds = {TrainingClip(*clip).sound for clip in read_json(one["file"])}
                row = Row(one["system"].key, one["system"].label, Candidate(self._tuned(one)))
                row.training = facts | {"improved": bool(one["changes"])}
                row.clip_ids = [s.id for s in self.trials.dataset.part(TRAIN) if s.sound in sounds]
                rows.append(row)
        return rows

    def _model_of(self, earlier: Experiment, adopted: Sequence[int | None]) -> ModelFiles:
        """Its own that a later round found at work, or else the one that stood after it."""
        kept = self.experiment.project.speech_models.filter(adapted=True)
        if own := kept.filter(pk__in=adopted, results__experiment=earlier).first():
            return files_of(own)
        files = replace(self.base, changes=(earlier.findings or {})["model"])
        return files if files in map(files_of, kept) else self.base  # It may have been deleted.

    def _decode(
        self, in_table: Sequence[ModelFiles], others: Sequence[ModelFiles]
    ) -> dict[ModelFiles, dict[str, str]]:
        wanted = dict.fromkeys(others, self.test) | dict.fromkeys(
            in_table, self.trials.dev + self.test
        )
        calls = [
            model_jobs.transcribe(
                experiment_id=self.experiment.pk,
                changes=model.changes,
                sounds=[sample.sound for sample in samples],
            )
            for model, samples in wanted.items()
        ]
        heard = self.trials.gather(calls, "decode", "Decoding the dev and test clips")
        return {
            model: {sample.name: text for sample, text in zip(samples, texts, strict=True)}
            for (model, samples), texts in zip(wanted.items(), heard, strict=True)
        }

    def _curve(
        self, trained: Iterable[dict[str, Any]], heard: dict[ModelFiles, dict[str, str]]
    ) -> list[tuple[float, float]]:
        own = [one for one in trained if self.plan.curve and one["system"] == self.plan.on_curve]
        points = {0.0: self.base} | {one["seconds"] / 60: self._tuned(one) for one in own}
        return [
            (minutes, figures.corpus_wer(self.test, heard[points[minutes]], self.plan.language))
            for minutes in (sorted(points) if own else [])
        ]

    def _interval(self, heard: dict[str, str]) -> dict[str, float]:
        compared = figures.comparisons(self.test, heard, self.plan.language)
        return dict(figures.describe(self.test, compared, {}, self.plan.seed)["wer"])


def _judges(samples: Iterable[Sample]) -> dict[str, int]:
    return dict(sorted(Counter(sample.judge for sample in samples).items()))
