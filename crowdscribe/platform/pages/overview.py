"""A project's first page, which draws on every app."""

from django.db.models import Count, F, Sum
from django.http import HttpResponse
from django.shortcuts import redirect, render

from crowdscribe.apps.accounts.access import MEMBERS, ProjectRequest, project_view
from crowdscribe.apps.accounts.models import Project, Role
from crowdscribe.apps.consensus.figures import figures_of
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.consensus.tasks import fuse_hit, latest_refresh
from crowdscribe.apps.corpus.drafts.redrafting import redraft
from crowdscribe.apps.corpus.drafts.tasks import latest_drafting_of_imported
from crowdscribe.apps.experiments.fine_tuning.rounds import rounds_of
from crowdscribe.apps.experiments.results import dashboard
from crowdscribe.apps.hits.models import Hit
from crowdscribe.apps.jobs.models import UNFINISHED, Job, Status


def _drafting(project: Project) -> Job | None:
    """The oldest that is under way, or else one that has failed."""
    jobs = Job.objects.filter(pk__in=project.recordings.values("machine_job")).order_by("pk")
    again = project.jobs.filter(kind=redraft.name).last()
    if again and (again.unfinished or again.status == Status.FAILED):
        return again
    return (
        jobs.filter(status__in=UNFINISHED).first()
        or jobs.filter(status=Status.FAILED).first()
        or latest_drafting_of_imported(project)
    )


@project_view(MEMBERS)
def overview(request: ProjectRequest) -> HttpResponse:
    project = request.project
    if request.role == Role.TRANSCRIBER:
        return redirect("work", project.slug)
    experiment = project.experiments.select_related("job").last()
    refresh = latest_refresh(project)
    drafting = _drafting(project)
    context = {
        "audio": project.clips.filter(replaced=False).aggregate(
            clips=Count("pk"), seconds=Sum(F("end") - F("start"))
        ),
        "work": Hit.objects.filter(batch__project=project).aggregate(
            wanted=Sum("wanted"), answered=Sum("answered"), places=Sum("places")
        ),
        "consensus": figures_of(Consensus.objects.filter(clip__project=project)),
        "drafting": drafting,
        "refresh": refresh,
        "failures": project.jobs.filter(kind=fuse_hit.name, status=Status.FAILED)[:5],
        "experiment": experiment,
        "rounds": rounds_of(project),
        "busy": any(
            job and job.unfinished for job in (refresh, drafting, experiment and experiment.job)
        ),
    }
    if experiment and experiment.findings:
        context |= dashboard.summary(experiment, None)
    return render(request, "overview.html", context)
