"""Each page says what would go and what would stay, and asks once."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from crowdscribe.apps.accounts.access import REQUESTERS, ProjectRequest, project_view
from crowdscribe.apps.common.pages import showing_refusal
from crowdscribe.apps.erasure import projects, recordings, transcribers


@project_view(REQUESTERS)
def delete_recording(request: ProjectRequest, pk: int) -> HttpResponse:
    recording = get_object_or_404(request.project.recordings, pk=pk)
    if request.method == "POST":
        with showing_refusal(request):
            with_experiments = "experiments" in request.POST
            recordings.delete_recording(recording, request.user, experiments=with_experiments)
            messages.success(request, f"{recording} was deleted.")
        return redirect("recordings", request.project.slug)
    unpaid = recordings.unpaid_work(clips := recording.clips.all())
    context = {
        "recording": recording,
        "clips": clips.count(),
        "answers": recordings.answers_to(clips).exclude(submitted_at=None, text="").count(),
        "unpaid": unpaid.count(),
        "cost": recordings.cost_of(unpaid),
        "experiments": request.project.experiments.count(),
    }
    return render(request, "erasure/recording.html", context)


@project_view(REQUESTERS)
def delete_project(request: ProjectRequest) -> HttpResponse:
    project = request.project
    if request.method == "POST":
        with showing_refusal(request):
            name, settled = request.POST.get("name", ""), "settled" in request.POST
            projects.delete_confirmed(project, request.user, name=name, settled=settled)
            messages.success(request, f"{project} was deleted.")
            return redirect("projects")
    return render(request, "erasure/project.html", {"debt": projects.debt_of(project)})


@project_view(REQUESTERS)
def anonymise(request: ProjectRequest, pk: int) -> HttpResponse:
    transcriber = get_object_or_404(request.project.transcribers.exclude(name=""), pk=pk)
    if request.method == "POST":
        with showing_refusal(request):
            transcribers.anonymise(transcriber, request.user)
            messages.success(request, f"Their answers are now those of {transcriber}.")
        return redirect("transcribers", request.project.slug)
    context = {
        "transcriber": transcriber,
        "obstacle": transcribers.obstacle(transcriber),
        "payout": request.project.payouts.filter(lines__transcriber=transcriber).last(),
    }
    return render(request, "erasure/transcriber.html", context)
