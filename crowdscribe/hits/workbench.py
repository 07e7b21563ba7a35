"""A transcriber's pages: the one-time questions, then clip after clip."""

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from crowdscribe.accounts.pages import bound, showing_refusal
from crowdscribe.accounts.throttle import Rate
from crowdscribe.corpus.audio_response import sound_response, waveform_response
from crowdscribe.corpus.excerpt import Excerpt
from crowdscribe.hits import assignments
from crowdscribe.hits.assignments import Purpose, Status
from crowdscribe.hits.forms import AnswerForm, DraftForm, ProfileForm, ReportForm, values_so_far
from crowdscribe.hits.lobby import lobby
from crowdscribe.hits.models import Assignment, Report, Transcriber
from crowdscribe.hits.transcribers import enrol, set_profile
from crowdscribe.hits.typing_aids import typing_aids
from crowdscribe.hits.worker_access import (
    WorkerRequest,
    own_assignment,
    own_assignments,
    own_transcriber,
    worker_view,
)

# Skipping costs nothing, so without a limit it would be a way to collect all the audio.
SKIPS = Rate("skips", times=30, seconds=600)


@worker_view
def work(request: WorkerRequest) -> HttpResponse:
    transcriber = own_transcriber(request)
    if transcriber is None or transcriber.experienced is None:
        form = ProfileForm(request.project, bound(request))
        if not form.is_valid():
            return render(request, "hits/profile.html", {"form": form})
        transcriber = transcriber or enrol(request.project, request.user)
        given = form.cleaned_data
        set_profile(transcriber, given["native_language"], given["experienced"] == "yes")
    if request.method == "POST":
        return _next_clip(request, transcriber)
    return render(request, "hits/work.html", {"lobby": lobby(transcriber, request.visit)})


@worker_view
@never_cache
def answer(request: WorkerRequest, pk: int) -> HttpResponse:
    assignment = own_assignment(request, pk)
    if assignment.claimed_at is None and assignment.status == Status.CLAIMED:
        return _next_clip(request, assignment.transcriber)
    if assignment.status == Status.SKIPPED:
        messages.info(request, _("You skipped that clip."))
        return redirect("work", request.project.slug)
    form = AnswerForm(assignment.batch, bound(request), values_so_far(assignment))
    if not form.is_valid():
        if assignment.open_to_answer or assignment.undecided:
            return _workbench(request, assignment, form)
        return redirect("earnings", request.project.slug)
    if "amend" in request.POST:
        with showing_refusal(request):
            assignments.amend(assignment, form.response())
            messages.success(request, _("Your change was saved."))
        return redirect("earnings", request.project.slug)
    if assignment.undecided and assignment.text.split() != form.response().text.split():
        form.add_error("text", _("You already sent a different answer. Save this one instead?"))
        return _workbench(request, assignment, form)
    if assignments.submit(assignment, form.response()).status == Status.SURPLUS:
        late = _(
            "Your time ran out and others finished that clip. "
            "Your answer was kept, and the requester decides whether to pay for it."
        )
        messages.warning(request, late)
    if "stop" in request.POST:
        assignments.release_unstarted(own_assignments(request))
        onward: HttpResponse = redirect("work", request.project.slug)
    else:
        onward = _next_clip(request, assignment.transcriber)
    # The page's script goes there itself, once it knows that the answer has arrived.
    by_script = request.get_preferred_type(["text/html", "application/json"]) == "application/json"
    return JsonResponse({"next": onward["Location"]}) if by_script else onward


def _workbench(request: WorkerRequest, assignment: Assignment, form: AnswerForm) -> HttpResponse:
    context = {
        "assignment": assignment,
        "batch": assignment.batch,
        "entry_test": assignment.purpose == Purpose.ENTRY,
        "clips_left": assignments.clips_left(request.visit) if request.visit else None,
        "form": form,
        "problems": Report.Problem.choices,
        "aids": typing_aids(request.project),
    }
    return render(request, "hits/answer.html", context)


@worker_view
@require_POST
def save_draft(request: WorkerRequest, pk: int) -> HttpResponse:
    assignment = own_assignment(request, pk)
    form = DraftForm(request.POST)
    if not form.is_valid():
        return JsonResponse(form.errors, status=400)
    unanswered = Assignment.objects.filter(status__in=[Status.CLAIMED, Status.EXPIRED])
    unanswered.filter(pk=assignment.pk).update(draft=form.cleaned_data)
    return HttpResponse(status=204)


@worker_view
@require_POST
def prepare_next(request: WorkerRequest, pk: int) -> HttpResponse:
    """Hold the next clip, and say which files the browser should fetch for it."""
    following = assignments.hold_next(own_assignment(request, pk))
    if following is None:
        return JsonResponse({"fetch": []})
    place = [request.project.slug, following.pk]
    names = ["assignment-audio", "assignment-waveform"]
    return JsonResponse({"fetch": [reverse(name, args=place) for name in names]})


@worker_view
@require_POST
def skip(request: WorkerRequest, pk: int) -> HttpResponse:
    assignment = own_assignment(request, pk)
    form = ReportForm(request.POST)
    if "report" in request.POST and not form.is_valid():
        messages.error(request, _("Say what is wrong with the clip."))
        return redirect("answer", request.project.slug, pk)
    SKIPS.spend(assignment.transcriber_id)
    with showing_refusal(request):
        assignments.skip(assignment, form.instance if "report" in request.POST else None)
        if "report" in request.POST:
            messages.success(request, _("Thank you. The requester will see your report."))
    return _next_clip(request, assignment.transcriber)


@worker_view
def assignment_audio(request: WorkerRequest, pk: int) -> HttpResponse:
    return sound_response(request, _excerpt(request, pk).playback())


@worker_view
def assignment_waveform(request: WorkerRequest, pk: int) -> HttpResponse:
    return waveform_response(_excerpt(request, pk).waveform())


def _excerpt(request: WorkerRequest, pk: int) -> Excerpt:
    assignment = own_assignment(request, pk)
    if assignment.status == Status.SKIPPED or not assignment.clip.audio:
        raise Http404
    return Excerpt.of(assignment.clip)


def _next_clip(request: WorkerRequest, transcriber: Transcriber) -> HttpResponse:
    if assignment := assignments.claim(transcriber, request.visit):
        return redirect("answer", request.project.slug, assignment.pk)
    visit = request.visit
    if visit and not visit.link.completion_code and lobby(transcriber, visit).finished:
        return HttpResponseRedirect(visit.link.completion_url)
    return redirect("work", request.project.slug)
