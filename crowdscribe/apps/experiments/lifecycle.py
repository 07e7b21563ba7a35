"""Starting and renaming an experiment, and reading its table."""

from itertools import count
from typing import Any

from django.db import transaction

from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.corpus.models import MAX_NAME
from crowdscribe.apps.experiments.dataset import Sample, split_samples
from crowdscribe.apps.experiments.fine_tuning.clips import round_samples
from crowdscribe.apps.experiments.fine_tuning.scratch import clear_soon
from crowdscribe.apps.experiments.models import Experiment
from crowdscribe.apps.experiments.plan import Plan
from crowdscribe.apps.experiments.sealing import check_unsealed, require_audio
from crowdscribe.apps.experiments.tasks import run_experiment
from crowdscribe.apps.jobs.lifecycle import cancel as cancel_job
from crowdscribe.text.plurals import quantity


def next_name(project: Project) -> str:
    taken = list(project.experiments.values_list("name", flat=True))
    names = (f"Experiment {number}" for number in count(len(taken) + 1))
    return next(name for name in names if name not in taken)


def samples_for(project: Project, plan: Plan) -> list[Sample]:
    """Raises if the plan cannot be carried out."""
    return (round_samples if plan.is_neural else split_samples)(project, plan)


def start(project: Project, name: str, plan: Plan, user: User | None) -> Experiment:
    samples_for(project, plan)  # Refuses now what the job would refuse later.
    return _enqueue(
        Experiment(project=project, name=name, settings=plan.to_json(), started_by=user)
    )


def repeat(original: Experiment, user: User) -> Experiment:
    """Run it again on the very same data, whatever the project has gained since."""
    check_unsealed(original)
    require_audio(original)
    return _enqueue(
        Experiment(
            project=original.project,
            name=f"{original.name[:90]}, again",
            settings=original.settings,
            data=original.data,
            base=original.base,
            started_by=user,
        )
    )


@transaction.atomic
def _enqueue(experiment: Experiment) -> Experiment:
    # Not while the files that no experiment uses are being deleted.
    Project.objects.select_for_update(no_key=True).get(pk=experiment.project_id)
    experiment.save()
    experiment.job = run_experiment(experiment_id=experiment.pk).enqueue(experiment.project)
    experiment.save(update_fields=["job"])
    return experiment


@transaction.atomic
def cancel(experiment: Experiment) -> None:
    if experiment.job:
        cancel_job(experiment.job)
        experiment.job.refresh_from_db()
        clear_soon(experiment.project)


@transaction.atomic
def rename(experiment: Experiment, name: str) -> None:
    """Its models are named after it, and follow."""
    for model in experiment.project.speech_models.filter(results__experiment=experiment):
        model.name = (name + model.name.removeprefix(experiment.name))[:MAX_NAME]
        model.save(update_fields=["name"])
    experiment.name = name
    experiment.save(update_fields=["name"])


def reference_used(experiment: Experiment, part: str = "test") -> str:
    """A Sphinx experiment records only that of its test clips."""
    findings = experiment.findings or {}
    if judges := findings.get("judges", {}).get(part):
        counted = (f"{name} for {quantity(clips, 'clip')}" for name, clips in judges.items())
        return " and ".join(counted if len(judges) > 1 else judges)
    with_gold, clips = findings["test_clips_with_gold"], findings["parts"]["test"]["clips"]
    if with_gold == clips:
        return "gold"
    if with_gold == 0:
        return "the plain ROVER consensus"
    gold = f"gold for {quantity(with_gold, 'clip')}"
    return f"{gold} and the plain ROVER consensus for {clips - with_gold}"


def table(experiment: Experiment) -> list[dict[str, Any]]:
    """One flat row a system, for the command and the CSV."""
    rows = []
    for result in experiment.results.defer("hypotheses"):
        row: dict[str, Any] = {"system": result.system}
        for rate in ("wer", "ser"):
            interval = result.figures[rate]
            row[rate] = round(interval["estimate"], 2)
            row |= {f"{rate}_{end}": round(interval[end], 2) for end in ("low", "high")}
        row["dev_wer"] = round(result.dev_wer, 2)
        for rival in ("baseline", "rover"):
            test = result.figures["against"].get(rival)
            row[f"against_{rival}"] = round(test["estimate"], 2) if test else None
            row[f"p_against_{rival}"] = round(test["p"], 4) if test else None
        row |= {"recommended": result.recommended, "description": result.label}
        if experiment.plan.is_neural:
            trained = result.figures.get("training")
            row["base_kept"] = trained and not trained["improved"]
        rows.append(row)
    return rows
