"""Putting a model to work, and bringing the drafts into line with a fine-tuned one."""

from django.db import transaction

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.drafts import tasks
from crowdscribe.apps.corpus.drafts.choice import drafter_for
from crowdscribe.apps.corpus.drafts.drafter import Drafter
from crowdscribe.apps.corpus.models import Draft, Recording, StoredModel
from crowdscribe.apps.corpus.signals import corpus_changed
from crowdscribe.apps.corpus.speech_models.choice import set_at_work
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.lifecycle import cancel
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Run


@transaction.atomic
def put_to_work(stored: StoredModel, at_work: bool) -> bool:
    """Or go back to the base model. Returns whether the clips are being drafted again."""
    project, was_at_work = stored.project, stored.at_work
    set_at_work(stored, at_work)
    if not (project and stored.neural and (at_work or was_at_work)):
        return False
    if not _neural_drafter(project, stored.language):
        return False
    redraft(language=stored.language).enqueue(project)
    return True


def _neural_drafter(project: Project, language: str) -> Drafter | None:
    drafter = drafter_for(project, language, asked=True)
    return None if drafter is None or drafter.is_sphinx else drafter


@job_kind("corpus.redraft", Queue.MODEL)
def redraft(run: Run, language: str) -> None:
    """Checked clips that the model was not trained on are drafted too: they show its worth."""
    project = run.project
    if not (drafter := _neural_drafter(project, language)):
        return
    revision = drafter.pinned(run).revision
    drafts = Draft.objects.filter(clip__project=project, language=language, file_name="")
    with run.writing():
        drafts.update(typical=False)
        own = drafts.filter(revision=revision).exclude(clip__in=tasks.trained_on(project))
        own.update(typical=True)
        corpus_changed.send(Project, project=project)
    for recording in [None, *project.recordings.order_by("pk")]:
        with run.writing():
            _draft_again(project, recording, language)


def _draft_again(project: Project, recording: Recording | None, language: str) -> None:
    clips = tasks.clips_to_draft(project, recording.pk if recording else None, asked=True)
    clips = clips.filter(language=language)
    if drafter_for(project, language) is None:  # Only what someone once asked for.
        clips = clips.exclude(draft=None)
    if not clips.exists():
        return
    running = recording.machine_job if recording else tasks.latest_drafting_of_imported(project)
    if running:  # Its lanes are pinned to the last model.
        cancel(running)
        running.refresh_from_db()
    tasks.start_drafting(project, recording, asked=True)
