"""A transcriber's pages: the one-time questions, then clip after clip."""

from django.contrib import messages
from django.db.models import Count, Sum
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from crowdscribe.accounts.access import TYPISTS, ProjectRequest, project_view
from crowdscribe.accounts.pages import bound
from crowdscribe.corpus.audio_response import audio_response
from crowdscribe.hits import assignments
from crowdscribe.hits.assignments import Status
from crowdscribe.hits.forms import AnswerForm, ProfileForm
from crowdscribe.hits.models import Assignment, Transcriber


@project_view(TYPISTS)
def work(request: ProjectRequest) -> HttpResponse:
    project = request.project
    transcriber = project.transcribers.filter(user=request.user).first()
    if transcriber is None:
        form = ProfileForm(project, bound(request))
        if not form.is_valid():
            return render(request, "hits/profile.html", {"form": form})
        given = form.cleaned_data
        transcriber = assignments.enrol(
            project, request.user, given["native_language"], given["experienced"] == "yes"
        )
    if request.method == "POST":
        return _next_clip(request, transcriber)
    assignments.expire_claims()
    submitted = transcriber.assignments.filter(status=Status.SUBMITTED)
    available = assignments.hits_for(transcriber)
    context = {
        "held": transcriber.assignments.filter(status=Status.CLAIMED).exists(),
        "available": available.count(),
        "first": available.select_related("batch").order_by("batch", "pk").first(),
        **submitted.aggregate(done=Count("pk"), earned=Sum("hit__batch__reward", default=0)),
    }
    return render(request, "hits/work.html", context)


@project_view(TYPISTS)
def answer(request: ProjectRequest, pk: int) -> HttpResponse:
    assignment = _own_assignment(request, pk)
    form = AnswerForm(request.project, bound(request))
    if form.is_valid():
        if assignments.submit(assignment, form.response()).status == Status.SURPLUS:
            messages.warning(
                request,
                "Your time ran out and others finished that clip. "
                "Your answer was kept, but does not count.",
            )
        if "stop" not in request.POST:
            return _next_clip(request, assignment.transcriber)
        return redirect("work", request.project.slug)
    if assignment.submitted_at:
        return redirect("work", request.project.slug)
    return render(request, "hits/answer.html", {"assignment": assignment, "form": form})


@project_view(TYPISTS)
def assignment_audio(request: ProjectRequest, pk: int) -> HttpResponse:
    return audio_response(request, _own_assignment(request, pk).clip)


def _own_assignment(request: ProjectRequest, pk: int) -> Assignment:
    return get_object_or_404(
        Assignment.objects.select_related("hit__batch", "clip", "transcriber"),
        pk=pk,
        transcriber__user=request.user,
        transcriber__project=request.project,
    )


def _next_clip(request: ProjectRequest, transcriber: Transcriber) -> HttpResponse:
    if assignment := assignments.claim(transcriber):
        return redirect("answer", request.project.slug, assignment.pk)
    return redirect("work", request.project.slug)
