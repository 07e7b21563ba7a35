"""Deleting one experiment. Its files are named by content, so others may share them."""

import json
import re
from datetime import timedelta

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q, TextField
from django.db.models.functions import Cast

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.common.storage import files_under
from crowdscribe.apps.corpus.drafts.redrafting import put_to_work
from crowdscribe.apps.corpus.speech_models import unpacked
from crowdscribe.apps.corpus.speech_models.stored_files import stored_names
from crowdscribe.apps.experiments.dataset import read_json
from crowdscribe.apps.experiments.fine_tuning.scratch import clear_unused
from crowdscribe.apps.experiments.models import Experiment
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import UNFINISHED, Job, Queue, Status
from crowdscribe.apps.jobs.run import Run

FOLDERS = ("experiments", "statistics", "models")
# These store a file before any row names it, or use a model that may be gone.
USING_FILES = ["adaptation.run_experiment", "corpus.check_model", "corpus.transcribe_recording"]
PAUSE_FOR_OTHERS = timedelta(seconds=30)


@transaction.atomic
def delete_experiment(experiment: Experiment, by: User | None) -> None:
    """With its results and models. If one is at work, the project goes back to its base model."""
    project = Project.objects.select_for_update(no_key=True).get(pk=experiment.project_id)
    Job.objects.filter(pk=experiment.job_id or 0).delete()  # A running part stops at its next step.
    models = project.speech_models.filter(results__experiment=experiment)
    for model in models.filter(at_work=True):
        put_to_work(model, False)
    models.delete()
    audit.record(project, by, "deleted an experiment", experiment.name)
    experiment.delete()
    delete_unused_files().enqueue(project)


@job_kind("adaptation.delete_unused_files", Queue.LONG)
def delete_unused_files(run: Run) -> None:
    project = run.project
    clear_unused(project)
    with run.writing():
        Project.everything.select_for_update(no_key=True).get(pk=project.pk)  # None starts now.
        if project.jobs.filter(kind__in=USING_FILES, status__in=UNFINISHED).exists():
            delete_unused_files().enqueue(project, PAUSE_FOR_OTHERS)
            return
        stored = {name for folder in FOLDERS for name in files_under(project.file_name(folder))}
        unused = sorted(stored - _files_in_use(project))
        # A later experiment would otherwise find their names among the cached results.
        results = project.cached_results.annotate(text=Cast("value", TextField()))
        for group in in_groups(unused):
            results.filter(text__in=map(json.dumps, group)).delete()
        for name in unused:
            default_storage.delete(name)
            unpacked.forget(name)


def _files_in_use(project: Project) -> set[str]:
    used = stored_names(model.parts for model in project.speech_models.all())
    used |= stored_names(project.experiments.values_list("base", flat=True))
    for data in set(project.experiments.exclude(data="").values_list("data", flat=True)):
        used |= {data, *stored_names([read_json(data)["base"]])}
    # An experiment that stopped can be resumed, from whatever its finished parts made.
    roots = project.experiments.exclude(job__status=Status.DONE).values("job")
    parts = project.jobs.filter(Q(parent__in=roots) | Q(parent__parent__in=roots))
    named = re.compile(rf'"({project.file_name()}/[^"]+)"')
    for texts in parts.values_list("arguments", "result").iterator():
        used.update(named.findall(json.dumps(texts)))
    return used
