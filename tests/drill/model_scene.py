"""Clips to draft and to fine-tune on, and what comes of them. This runs inside the site."""

from crowdscribe.apps.accounts.membership import create_project
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.storage import files_under
from crowdscribe.apps.corpus.drafts.tasks import start_drafting
from crowdscribe.apps.corpus.models import Draft
from crowdscribe.apps.experiments import lifecycle
from crowdscribe.apps.experiments.plan import FINE_TUNING, Plan, System
from crowdscribe.apps.jobs.inline import run_to_end
from crowdscribe.apps.jobs.models import Job, Status
from testkit.site import SENTENCES, spoken_clips


def set_up():
    project = create_project(Project(name="Models"), None)
    for clip, row in zip(spoken_clips(project), SENTENCES, strict=True):
        clip.gold = row["text"]
        clip.save()
    start_drafting(project, None, asked=False)
    lifecycle.start(project, "Under fire", Plan([System("gold", FINE_TUNING)]), None)


def undisturbed():
    set_up()
    while job := Job.objects.filter(status=Status.QUEUED, parent=None).first():
        Job.objects.filter(pk=job.pk).update(due_at=job.project.created_at)
        run_to_end(job, lambda job: None)
    return results()


def results():
    experiment = Project.objects.get().experiments.get()
    return {
        "drafts": list(Draft.objects.order_by("pk").values_list("detail", flat=True)),
        "losses and dev WERs": experiment.training,
        "experiment's table": lifecycle.table(experiment),
        "files left by training": list(files_under(experiment.project.file_name(".training"))),
    }
