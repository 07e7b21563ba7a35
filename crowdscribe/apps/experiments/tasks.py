"""The experiment, from its frozen data to its results."""

from dataclasses import dataclass
from typing import Any

from django.dispatch import receiver

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.models import MAX_NAME, Recording, Speaker, StoredModel
from crowdscribe.apps.corpus.signals import model_leaving, recording_renamed, speaker_renamed
from crowdscribe.apps.experiments.dataset import freeze, thaw, total_seconds
from crowdscribe.apps.experiments.models import Experiment
from crowdscribe.apps.experiments.plan import (
    BASELINE,
    CURVE_SHARES,
    LANGUAGE_MODEL_ONLY,
    PAPER_METHOD,
    System,
)
from crowdscribe.apps.experiments.results import figures
from crowdscribe.apps.experiments.results.recommendation import beats_baseline
from crowdscribe.apps.experiments.sealing import check_unsealed
from crowdscribe.apps.experiments.splits import DEV, TEST, TRAIN
from crowdscribe.apps.experiments.steps.training_text import Source
from crowdscribe.apps.experiments.steps.trials import Candidate, Trials
from crowdscribe.apps.experiments.steps.tuning import tune
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.errors import InputError


@dataclass
class Row:
    system: str
    label: str
    candidate: Candidate


@job_kind("adaptation.run_experiment", Queue.LONG)
def run_experiment(run: Run, experiment_id: int) -> None:
    experiment = Experiment.objects.get(pk=experiment_id)
    if experiment.findings is not None:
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
    experiment.findings = _about_the_data(trials) | {
        "language_model": language_model,
        "tuning": tuning,
        "training_seconds": max(candidate.training_seconds for candidate in trained),
        "oov_rate": trained[len(wanted) - 1].oov_rate,
        "curve": [
            (candidates[i].training_seconds / 60, figures.corpus_wer(test, heard[i], plan.language))
            for i in (on_curve if plan.curve else [])
        ],
    }
    _save(run, experiment, trials, rows, heard[: len(rows)])


@receiver(model_leaving)
def keep_sealed_models(model: StoredModel, **_: Any) -> None:
    for experiment in Experiment.objects.filter(results__speech_models=model).distinct():
        check_unsealed(experiment)


def require_audio(experiment: Experiment) -> None:
    """Its frozen data names each clip's sound, and holds no copy of it."""
    present = set(experiment.project.clips.values_list("audio", flat=True))
    samples = thaw(experiment.data).samples
    if gone := sum(sample.sound not in present for sample in samples):
        raise InputError(
            f"The audio of {gone:,} of this experiment's {len(samples):,} clips has been deleted, "
            "so it cannot run on the same data. Start a new one on what is left."
        )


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


def _about_the_data(trials: Trials) -> dict[str, Any]:
    parts = {part: trials.dataset.part(part) for part in (TRAIN, DEV, TEST)}
    return {
        "parts": {
            part: {"clips": len(samples), "seconds": total_seconds(samples)}
            for part, samples in parts.items()
        },
        "dev_seconds_decoded": total_seconds(trials.dev),
        "test_clips_with_gold": sum(sample.gold is not None for sample in parts[TEST]),
    }


def _save(
    run: Run, experiment: Experiment, trials: Trials, rows: list[Row], heard: list[dict[str, str]]
) -> None:
    plan, test = experiment.plan, trials.dataset.part(TEST)
    compared = {
        row.system: figures.comparisons(test, texts, plan.language)
        for row, texts in zip(rows, heard, strict=True)
    }
    dev_wers = [figures.corpus_wer(trials.dev, texts, plan.language) for texts in heard]
    winner = dev_wers.index(min(dev_wers))  # A tie goes to the baseline, which comes first.
    plain = [system for system in plan.systems if system.transcripts == "rover"]
    rivals = {BASELINE: BASELINE}
    if plain:
        rivals["rover"] = max(plain, key=lambda system: system.method == PAPER_METHOD).key
    described = [
        figures.describe(
            test,
            compared[row.system],
            {name: compared[rival] for name, rival in rivals.items() if rival != row.system},
            plan.seed,
        )
        for row in rows
    ]
    with run.writing():
        experiment.refresh_from_db(fields=["name"])  # Its models are named after it.
        experiment.save(update_fields=["findings"])
        for index, row in enumerate(rows):
            result = experiment.results.create(
                system=row.system,
                label=row.label,
                wer=described[index]["wer"]["estimate"],
                ser=described[index]["ser"]["estimate"],
                dev_wer=dev_wers[index],
                recommended=index == winner and beats_baseline(described[index]),
                figures=described[index],
                hypotheses={sample.name: heard[index][sample.name] for sample in test},
            )
            if row.candidate.by_speaker or row.candidate.shared != trials.dataset.base:
                result.speech_models.set(_stored_models(experiment, row))


def _stored_models(experiment: Experiment, row: Row) -> list[StoredModel]:
    name = f"{experiment.name}: {row.label}"
    named = {f"{name}, for {speaker}": model for speaker, model in row.candidate.by_speaker.items()}
    return [
        experiment.project.speech_models.create(
            name=title[:MAX_NAME], language=model.language, adapted=True, parts=model.to_json()
        )
        for title, model in (named or {name: row.candidate.shared}).items()
    ]
