"""What a project keeps besides its rows of answers, and that repeats them."""

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.storage import files_under
from crowdscribe.apps.consensus.models import ProjectHistory
from crowdscribe.apps.consensus.tasks import refresh
from crowdscribe.apps.corpus.signals import corpus_changed
from crowdscribe.apps.corpus.speech_models.stored_files import stored_names
from crowdscribe.apps.erasure.tasks import delete_files
from crowdscribe.apps.exchange.models import Import
from crowdscribe.apps.experiments.fine_tuning import scratch
from crowdscribe.apps.jobs import lifecycle
from crowdscribe.apps.jobs.models import Job, Status


def forget_history(project: Project) -> None:
    """It is learned again from the answers that are left."""
    for job in project.jobs.filter(key=refresh().key, status=Status.RUNNING):
        lifecycle.cancel(job)  # It would write back what it read earlier.
    ProjectHistory.objects.filter(project=project).delete()
    corpus_changed.send(Project, project=project)


def delete_transfers(project: Project) -> None:
    """Finished exports, and uploaded tables that were never imported."""
    exports, uploads = list(project.exports.all()), list(project.imports.filter(stored=False))
    names = [export.stored_name for export in exports]
    names += [upload.stored_name(part) for upload in uploads for part in Import.PARTS]
    for transfer in [*exports, *uploads]:
        if transfer.job:
            lifecycle.cancel(transfer.job)
        transfer.delete()
    # An error may quote the table, and a job's row outlives its transfer.
    failed = project.jobs.filter(kind__startswith="exchange.", status=Status.FAILED)
    failed.exclude(pk__in=project.imports.exclude(job=None).values("job")).delete()
    if names:
        delete_files(names=names).enqueue(project)


def delete_experiments(project: Project) -> None:
    """They hold transcripts, and their language models hold phrases."""
    Job.objects.filter(pk__in=project.experiments.values("job")).delete()
    project.experiments.all().delete()
    project.speech_models.filter(adapted=True).delete()
    project.cached_results.all().delete()
    names = [
        name
        for folder in ("experiments", "statistics", "models", scratch.FOLDER)
        for name in files_under(project.file_name(folder))
    ]
    kept = stored_names(model.parts for model in project.speech_models.all())
    delete_files(names=sorted(set(names) - kept)).enqueue(project)
