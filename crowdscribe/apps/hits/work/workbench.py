"""A transcriber's pages: the one-time questions, then clip after clip."""

import json
import math

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from crowdscribe.apps.accounts.throttle import Rate
from crowdscribe.apps.common.pages import bound, showing_refusal
from crowdscribe.apps.common.prepared import Argument, PreparedObjects
from crowdscribe.apps.corpus.audio_response import (
    KEPT_AS_VERSIONED,
    KEPT_WHILE_CURRENT,
    check_audible,
    sound_response,
    waveform_response,
)
from crowdscribe.apps.corpus.clip_audio import original_sound
from crowdscribe.apps.corpus.excerpt import Excerpt
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.hits.batches.entry_test import entry_test
from crowdscribe.apps.hits.batches.qualifications import entry_wer
from crowdscribe.apps.hits.default_texts import for_reader
from crowdscribe.apps.hits.models import Assignment, Transcriber
from crowdscribe.apps.hits.recruiting.transcribers import enrol, set_profile
from crowdscribe.apps.hits.work import assignments, unfinished_answers
from crowdscribe.apps.hits.work.access import (
    WorkerRequest,
    earner_view,
    own_assignments,
    own_transcriber,
)
from crowdscribe.apps.hits.work.assignment_view import assignment_view, not_taken
from crowdscribe.apps.hits.work.assignments import Purpose, Status
from crowdscribe.apps.hits.work.busy import is_busy
from crowdscribe.apps.hits.work.forms import (
    AnswerForm,
    DraftForm,
    ProfileForm,
    ReportForm,
)
from crowdscribe.apps.hits.work.lobby import lobby, newcomers_test
from crowdscribe.apps.hits.work.sheets import for_the_page
from crowdscribe.apps.hits.work.speaker_reports import problems_to_offer, report_speaker
from crowdscribe.apps.hits.work.typing_aids import typing_aids
from crowdscribe.errors import InputError

# Skipping costs nothing, so without a limit it would be a way to collect all the audio.
SKIPS = Rate("skips", times=30, seconds=600)

_CLIP = PreparedObjects(Clip.objects.filter(pk=Argument("pk")), "recording")


@earner_view
def work(request: WorkerRequest) -> HttpResponse:
    if request.removed:
        return redirect("earnings", request.project.slug)
    transcriber = own_transcriber(request)
    if transcriber is None or transcriber.experienced is None:
        form = ProfileForm(request.project, bound(request))
        if form.is_valid() and transcriber is None:
            try:
                transcriber = enrol(request.project, request.user)
            except InputError as refusal:
                form.add_error(None, str(refusal))
        if transcriber is None or not form.is_valid():
            newcomer = transcriber or Transcriber(project=request.project, user=request.user)
            context = {"form": form, "test": newcomers_test(newcomer)}
            return render(request, "hits/profile.html", context)
        given = form.cleaned_data
        set_profile(transcriber, given["native_language"], given["experienced"] == "yes")
    if request.method == "POST":
        return _onward(request, _next_clip(request, transcriber))
    if "wait" in request.GET:
        return render(request, "hits/wait.html")
    return render(request, "hits/work.html", {"lobby": lobby(transcriber, request.visit)})


@assignment_view("batch", "clip__recording", page=True)
@never_cache
def answer(request: WorkerRequest, assignment: Assignment) -> HttpResponse:
    form = AnswerForm(assignment, bound(request))
    if form.is_valid():
        return (_amend if "amend" in request.POST else _submit)(request, assignment, form)
    only_held = assignment.claimed_at is None and assignment.status == Status.CLAIMED
    if only_held and not request.POST.get("text"):
        return _next_clip(request, assignment.transcriber)
    if assignment.open_to_answer or assignment.undecided:
        return _workbench(request, assignment, form)
    if request.POST.get("text"):
        return not_taken(request, _why_closed(assignment))
    if assignment.status == Status.SKIPPED:
        messages.info(request, _why_closed(assignment))
        return redirect("work", request.project.slug)
    return redirect("earnings", request.project.slug)


def _why_closed(assignment: Assignment) -> str:
    if assignment.status == Status.SKIPPED:
        return _("You skipped that clip.")
    if assignment.status == Status.TESTED:
        return _("You already sent a different answer, and one in the test cannot be changed.")
    return _("That answer has been reviewed, so it can no longer be changed.")


def _amend(request: WorkerRequest, assignment: Assignment, form: AnswerForm) -> HttpResponse:
    try:
        assignments.amend(assignment, form.response())
    except InputError:
        return not_taken(request, _why_closed(assignment))
    report_speaker(assignment, form.cleaned_data.get("speaker_problem", ""))
    messages.success(request, _("Your change was saved."))
    return _onward(request, redirect("earnings", request.project.slug))


def _submit(request: WorkerRequest, assignment: Assignment, form: AnswerForm) -> HttpResponse:
    """Only a text that is now the stored one is acknowledged."""
    response, untested = form.response(), assignment.transcriber.passed_entry_test is None
    first = assignment.open_to_answer
    assignments.submit(assignment, response)
    # The page was changed while it waited, and what it sent before had arrived after all.
    if assignment.undecided and any(map(assignment.was_sent, request.POST.getlist("replaces"))):
        try:
            assignments.amend(assignment, response)
        except InputError:
            return not_taken(request, _why_closed(assignment))
    if not assignment.was_sent(response.text):
        if not assignment.undecided:
            return not_taken(request, _why_closed(assignment))
        form.add_error("text", _("You already sent a different answer. Save this one instead?"))
        return _workbench(request, assignment, form)
    problem = form.cleaned_data.get("speaker_problem", "")
    if assignment.undecided and (problem or not first):
        report_speaker(assignment, problem)
    if assignment.status == Status.SURPLUS:
        late = _(
            "Your time ran out and others finished that clip. "
            "Your answer was kept, and the requester decides whether to pay for it."
        )
        messages.warning(request, late)
    if untested and assignment.purpose == Purpose.ENTRY:
        _tell_mark(request, assignment.transcriber)
    if "stop" in request.POST:
        assignments.release_unstarted(own_assignments(request))
        return _onward(request, redirect("work", request.project.slug))
    return _onward(request, _next_clip(request, assignment.transcriber))


def _tell_mark(request: WorkerRequest, transcriber: Transcriber) -> None:
    if transcriber.passed_entry_test is None:
        return
    # Rounded up, so that a narrow failure never reads as the limit itself.
    wrong = min(math.ceil(round(100 * entry_wer(transcriber), 9)), 100)
    marks = {"wrong": wrong, "mark": entry_test(transcriber).max_wer}
    score = _("%(wrong)s%% of the words were wrong, and the limit is %(mark)s%%.") % marks
    if transcriber.passed_entry_test:
        messages.success(request, _("You passed the entry test.") + f" {score}")
    else:
        messages.warning(request, _("You did not pass the entry test.") + f" {score}")


def _onward(request: WorkerRequest, onward: HttpResponse) -> HttpResponse:
    """The page's script goes there itself, once it knows that the answer has arrived."""
    by_script = request.get_preferred_type(["text/html", "application/json"]) == "application/json"
    return JsonResponse({"next": onward["Location"]}) if by_script else onward


def _workbench(request: WorkerRequest, assignment: Assignment, form: AnswerForm) -> HttpResponse:
    tested = assignment.purpose == Purpose.ENTRY
    context = {
        "assignment": assignment,
        "batch": assignment.batch,
        "instructions": for_reader(assignment.batch.instructions),
        "test": entry_test(assignment.transcriber) if tested else None,
        "clips_left": assignments.clips_left(request.visit) if request.visit else None,
        "has_tone": original_sound(sound := str(assignment.clip.audio)) != sound,
        "audio": _audio_address(request, assignment, Excerpt.of(assignment.clip)),
        "form": form,
        "problems": [(one.value, one.label) for one in problems_to_offer(assignment.clip)],
        "aids": typing_aids(request.project),
    }
    return render(request, "hits/answer.html", context | for_the_page(form.sheet))


@assignment_view()
@require_POST
def save_draft(request: WorkerRequest, assignment: Assignment) -> HttpResponse:
    form = DraftForm(request.POST)
    if not form.is_valid():
        return JsonResponse(form.errors, status=400)
    newer = unfinished_answers.save_draft(assignment, form.changes())
    return JsonResponse(newer) if newer else HttpResponse(status=204)


@assignment_view()
@require_POST
def prepare_next(request: WorkerRequest, assignment: Assignment) -> HttpResponse:
    """Hold the next clip, and give the browser its waveform and the address of its sound."""
    following = None if is_busy(request) else assignments.hold_next(assignment)
    if following is None:
        return JsonResponse({})
    clip = next(iter(_CLIP(pk=following.clip_id)), None)
    if not clip or not clip.audio or clip.awaits_hiding:
        return JsonResponse({})
    excerpt = Excerpt.of(clip)
    try:
        waveform = json.loads(excerpt.prepare())
    except OSError:  # The clip is held all the same. Its own page will say what is wrong.
        return JsonResponse({})
    return JsonResponse(
        {"audio": _audio_address(request, following, excerpt), "waveform": waveform}
    )


def _audio_address(request: WorkerRequest, assignment: Assignment, excerpt: Excerpt) -> str:
    """The browser plays its copy without asking, for as long as pages give the same address."""
    address = reverse("assignment-audio", args=[request.project.slug, assignment.pk])
    return address if excerpt.clip.awaits_hiding else f"{address}?v={excerpt.version}"


@assignment_view("batch", "clip", page=True)
@require_POST
def skip(request: WorkerRequest, assignment: Assignment) -> HttpResponse:
    form = ReportForm(request.POST)
    if "report" in request.POST and not form.is_valid():
        messages.error(request, _("Say what is wrong with the clip."))
        return redirect("answer", request.project.slug, assignment.pk)
    SKIPS.spend(assignment.transcriber_id)
    with showing_refusal(request):
        assignments.skip(assignment, form.instance if "report" in request.POST else None)
        if "report" in request.POST:
            messages.success(request, _("Thank you. The requester will see your report."))
    return _next_clip(request, assignment.transcriber)


@assignment_view("clip__recording", for_appeal=True)
def assignment_audio(request: WorkerRequest, assignment: Assignment) -> HttpResponse:
    excerpt = _excerpt(request, assignment)
    kept = KEPT_AS_VERSIONED if request.GET.get("v") == excerpt.version else KEPT_WHILE_CURRENT
    return sound_response(request, excerpt.playback(), kept)


@assignment_view("clip__recording")
def assignment_waveform(request: WorkerRequest, assignment: Assignment) -> HttpResponse:
    return waveform_response(_excerpt(request, assignment).waveform())


def _excerpt(request: WorkerRequest, assignment: Assignment) -> Excerpt:
    if assignment.status == Status.SKIPPED:
        raise Http404
    check_audible(request, assignment.clip)
    return Excerpt.of(assignment.clip)


def _next_clip(request: WorkerRequest, transcriber: Transcriber) -> HttpResponse:
    visit = request.visit
    take = assignments.resume if is_busy(request) else assignments.claim
    if assignment := take(transcriber, visit):
        return redirect("answer", request.project.slug, assignment.pk)
    if is_busy(request) and not (visit and not assignments.clips_left(visit)):
        return redirect(reverse("work", args=[request.project.slug], query={"wait": ""}))
    if visit and lobby(transcriber, visit).finished and not visit.link.completion_code:
        return HttpResponseRedirect(visit.link.completion_url)
    return redirect("work", request.project.slug)
