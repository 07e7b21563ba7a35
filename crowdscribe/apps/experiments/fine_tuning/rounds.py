"""A project's rounds: what it had spent by each, and how good a model that gave."""

from decimal import Decimal
from typing import Any, NamedTuple

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.experiments.models import Experiment


class Round(NamedTuple):
    number: int
    experiment: Experiment | None  # None is the base model
    spent: Decimal
    wer: dict[str, float]


def earlier_rounds(experiment: Experiment) -> list[Experiment]:
    """From the same base. Of those that ran on the same data, the last stands for all."""
    finished = experiment.project.experiments.filter(pk__lt=experiment.pk, findings__isnull=False)
    by_data = {one.data: one for one in finished.order_by("pk") if one.base == experiment.base}
    place = list(by_data).index(experiment.data) if experiment.data in by_data else None
    return list(by_data.values())[:place]


def rounds_of(project: Project) -> dict[str, Any] | None:
    """As the newest round measured them all, on its own test clips."""
    finished = project.experiments.filter(base__isnull=False, findings__isnull=False)
    experiments = {one.pk: one for one in finished.defer("training").order_by("pk")}
    if not experiments:
        return None
    newest = [*{one.data: one for one in experiments.values()}.values()][-1]
    measured = (newest.findings or {})["rounds"]
    kept = [one for one in measured if one["experiment"] in (None, *experiments)]
    rows = [
        Round(number, experiments.get(one["experiment"]), Decimal(str(one["spent"])), one["wer"])
        for number, one in enumerate(kept)
    ]
    if at_work := newest.results.filter(speech_models__at_work=True).defer("hypotheses").first():
        rows[-1] = rows[-1]._replace(wer=at_work.figures["wer"])
    return {
        "newest": newest,
        "rows": rows,
        "wers": [(row.number, row.wer["estimate"]) for row in rows],
        "spent": [(row.number, float(row.spent)) for row in rows],
    }
