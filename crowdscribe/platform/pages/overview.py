"""A project's first page, which draws on every app."""

from django.db.models import Avg, Count, F, Sum
from django.http import HttpResponse
from django.shortcuts import redirect, render

from crowdscribe.apps.accounts.access import MEMBERS, ProjectRequest, project_view
from crowdscribe.apps.accounts.models import Role
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.consensus.tasks import fuse_hit, latest_refresh
from crowdscribe.apps.experiments.results import dashboard
from crowdscribe.apps.hits.models import Hit
from crowdscribe.apps.jobs.models import Status


@project_view(MEMBERS)
def overview(request: ProjectRequest) -> HttpResponse:
    project = request.project
    if request.role == Role.TRANSCRIBER:
        return redirect("work", project.slug)
    experiment = project.experiments.select_related("job").last()
    refresh = latest_refresh(project)
    context = {
        "audio": project.clips.aggregate(clips=Count("pk"), seconds=Sum(F("end") - F("start"))),
        "work": Hit.objects.filter(batch__project=project).aggregate(
            wanted=Sum("wanted"), answered=Sum("answered"), places=Sum("places")
        ),
        "consensus": Consensus.objects.filter(clip__project=project).aggregate(
            clips=Count("pk"), expected_wer=Avg("expected_wer")
        ),
        "refresh": refresh,
        "failures": project.jobs.filter(kind=fuse_hit.name, status=Status.FAILED)[:5],
        "experiment": experiment,
        "busy": any(job and job.unfinished for job in (refresh, experiment and experiment.job)),
    }
    if experiment and experiment.findings:
        context |= dashboard.summary(experiment, None)
    return render(request, "overview.html", context)
