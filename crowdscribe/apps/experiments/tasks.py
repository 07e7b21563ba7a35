"""The experiment, from its frozen data to its results."""

from typing import Any

from django.dispatch import receiver

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.models import Recording, Speaker, StoredModel
from crowdscribe.apps.corpus.signals import model_leaving, recording_renamed, speaker_renamed
from crowdscribe.apps.experiments import deletion  # noqa: F401  A worker must know its job.
from crowdscribe.apps.experiments.dataset import freeze
from crowdscribe.apps.experiments.fine_tuning.course import run_round
from crowdscribe.apps.experiments.models import Experiment
from crowdscribe.apps.experiments.plan import (
    BASELINE,
    CURVE_SHARES,
    LANGUAGE_MODEL_ONLY,
    System,
)
from crowdscribe.apps.experiments.results import figures
from crowdscribe.apps.experiments.results.saving import Row, Table, about_the_data
from crowdscribe.apps.experiments.sealing import check_unsealed, require_audio
from crowdscribe.apps.experiments.splits import TEST
from crowdscribe.apps.experiments.steps.training_text import Source
from crowdscribe.apps.experiments.steps.trials import Candidate, Trials
from crowdscribe.apps.experiments.steps.tuning import tune
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.apps.privacy.notes import hide_terms_in

hide_terms_in(Experiment, "project", "name")


@job_kind("adaptation.run_experiment", Queue.LONG)
def run_experiment(run: Run, experiment_id: int) -> None:
    experiment = Experiment.objects.get(pk=experiment_id)
    if experiment.findings is not None:
        return
    if experiment.plan.is_neural:
        run_round(run, experiment)
        return
    if not experiment.data:
        experiment.data = freeze(run.project, experiment.plan)
        with run.writing():
            experiment.save(update_fields=["data"])
    require_audio(experiment)
    trials = Trials(run, experiment)
    plan, test = experiment.plan, trials.dataset.part(TEST)
    trials.listen()
    language_model = trials.adapt_language_model()
    tuning = tune(trials)

    def recipe(system: System, share: float = 1) -> tuple[Source, str]:
        weighted = system.transcripts == "weighted"
        usual = trials.dataset.fusion
        alpha, beta = (tuning["alpha"], tuning["beta"]) if weighted else (usual.alpha, usual.beta)
        return Source(
            system.transcripts, alpha, beta, system.method == "best", share=share
        ), system.method

    shares = CURVE_SHARES if plan.curve else []
    wanted = [recipe(system) for system in plan.systems]
    trained = trials.train(wanted + [recipe(plan.systems[-1], share) for share in shares])
    rows = _unadapted_rows(trials, language_model) + [
        Row(system.key, system.label, candidate)
        for system, candidate in zip(plan.systems, trained, strict=False)
    ]
    smaller = trained[len(wanted) :]
    heard = trials.decode(
        [(row.candidate, trials.dev + test) for row in rows] + [(each, test) for each in smaller],
        "decode",
        "Decoding the dev and test clips",
    )
    candidates = [row.candidate for row in rows] + smaller
    # The curve starts from the last row that has no acoustic adaptation.
    on_curve = [len(rows) - len(wanted) - 1, *range(len(rows), len(heard)), len(rows) - 1]
    experiment.findings = about_the_data(trials) | {
        "language_model": language_model,
        "tuning": tuning,
        "training_seconds": max(candidate.training_seconds for candidate in trained),
        "oov_rate": trained[len(wanted) - 1].oov_rate,
        "curve": [
            (candidates[i].training_seconds / 60, figures.corpus_wer(test, heard[i], plan.language))
            for i in (on_curve if plan.curve else [])
        ],
    }
    Table(trials, rows, heard[: len(rows)]).save(experiment, trials.dataset.base)


@receiver(model_leaving)
def keep_sealed_models(model: StoredModel, **_: Any) -> None:
    for experiment in Experiment.objects.filter(results__speech_models=model).distinct():
        check_unsealed(experiment)


@receiver(recording_renamed)
def _follow_recording(recording: Recording, old_name: str, **_: Any) -> None:
    _follow(recording.project, "recordings", old_name, recording.name)


@receiver(speaker_renamed)
def _follow_speaker(speaker: Speaker, old_name: str, **_: Any) -> None:
    _follow(speaker.project, "speakers", old_name, speaker.name)


def _follow(project: Project, setting: str, old_name: str, name: str) -> None:
    for experiment in project.experiments.all():
        if old_name in (names := experiment.settings.get(setting, [])):
            renamed = (name if one == old_name else one for one in names)
            experiment.settings[setting] = list(dict.fromkeys(renamed))
            experiment.save(update_fields=["settings"])


def _unadapted_rows(trials: Trials, language_model: dict[str, Any] | None) -> list[Row]:
    if language_model and language_model["alone"]:
        return [
            Row(BASELINE, "Baseline, with the crowd's language model", Candidate(trials.unadapted))
        ]
    rows = [Row(BASELINE, "Baseline", Candidate(trials.dataset.base))]
    if language_model:
        rows.append(Row(LANGUAGE_MODEL_ONLY, "Language model alone", Candidate(trials.unadapted)))
    return rows
