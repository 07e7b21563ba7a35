"""Starting an experiment, and reading its table."""

from typing import Any

from django.db import transaction

from crowdscribe.accounts.models import Project, User
from crowdscribe.adaptation.dataset import split_samples
from crowdscribe.adaptation.models import Experiment
from crowdscribe.adaptation.plan import Plan
from crowdscribe.adaptation.tasks import run_experiment


def next_name(project: Project) -> str:
    return f"Experiment {project.experiments.count() + 1}"


def start(project: Project, name: str, plan: Plan, user: User | None) -> Experiment:
    split_samples(project, plan)  # Refuses now what the job would refuse later.
    return _enqueue(
        Experiment(project=project, name=name, settings=plan.to_json(), started_by=user)
    )


def repeat(original: Experiment, user: User) -> Experiment:
    """Run it again on the very same data, whatever the project has gained since."""
    return _enqueue(
        Experiment(
            project=original.project,
            name=f"{original.name[:90]}, again",
            settings=original.settings,
            data=original.data,
            started_by=user,
        )
    )


@transaction.atomic
def _enqueue(experiment: Experiment) -> Experiment:
    experiment.save()
    experiment.job = run_experiment(experiment_id=experiment.pk).enqueue(experiment.project)
    experiment.save(update_fields=["job"])
    return experiment


def reference_used(experiment: Experiment) -> str:
    findings = experiment.findings or {}
    with_gold, clips = findings["test_clips_with_gold"], findings["parts"]["test"]["clips"]
    if with_gold == clips:
        return "gold"
    if with_gold == 0:
        return "the plain ROVER consensus"
    return f"gold for {with_gold} clips and the plain ROVER consensus for {clips - with_gold}"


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
        rows.append(row | {"recommended": result.recommended, "description": result.label})
    return rows
