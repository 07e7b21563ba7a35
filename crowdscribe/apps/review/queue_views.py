"""A requester's pages for reviewing answers and reports."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from crowdscribe.apps.accounts.access import REQUESTERS, ProjectRequest, project_view
from crowdscribe.apps.common.pages import paged, showing_refusal
from crowdscribe.apps.corpus.speakers import give_clips_to, speakers_heard
from crowdscribe.apps.hits.batches.lifecycle import settle_reports
from crowdscribe.apps.hits.counted_answers import clips_in_hand
from crowdscribe.apps.hits.models import Assignment, Report
from crowdscribe.apps.review import decisions, queue
from crowdscribe.apps.review.forms import DecisionForm
from crowdscribe.apps.review.tasks import approve_many
from crowdscribe.errors import InputError
from crowdscribe.text.plurals import quantity

DONE = {
    "approve": "approved",
    "reverse": "approved",
    "reject": "rejected",
    "uphold": "left rejected",
}
REASONS = [
    "The text does not match the audio.",
    "Much of the speech is missing.",
    "It does not follow the instructions.",
    "This clip was finished by others before your answer came.",
]


@project_view(REQUESTERS)
def review(request: ProjectRequest) -> HttpResponse:
    project, name = request.project, request.GET.get("show", "waiting")
    if name not in queue.LISTS:
        raise Http404
    answers, transcriber = queue.answers_of(project), None
    if "worker" in request.GET:
        transcriber = get_object_or_404(project.transcribers, name=request.GET["worker"])
        answers = answers.filter(transcriber=transcriber)
    if request.method == "POST":
        with showing_refusal(request):
            _act(request, answers)
        return HttpResponseRedirect(request.get_full_path())
    shown = answers.exclude(clip__in=clips_in_hand(request.user))
    page = paged(request, queue.listed(shown, name).only("pk"))
    whole = Assignment.objects.select_related("clip", "transcriber", "appeal", "batch")
    rows = whole.in_bulk([answer.pk for answer in page])
    context = {
        "name": name,
        "lists": [
            (key, title, answers.filter(q).count()) for key, (title, q) in queue.LISTS.items()
        ],
        "transcriber": transcriber,
        "page": page,
        "cases": queue.cases(rows[answer.pk] for answer in page if answer.pk in rows),
        "reasons": REASONS,
        "amended": request.session.pop("amended", []),
        "job": project.jobs.filter(kind=approve_many.name).defer("arguments").last(),
    }
    return render(request, "review/queue.html", context)


def _act(request: ProjectRequest, answers: QuerySet[Assignment]) -> None:
    if "unflagged" in request.POST:
        job = queue.approve_unflagged(request.project, answers, request.user)
        count = len(job.arguments["assignment_ids"])
        messages.success(request, f"Approving {quantity(count, 'answer')} with no flag.")
        return
    form = DecisionForm(request.POST)
    if not form.is_valid() or not form.cleaned_data["answers"]:
        raise InputError("Tick the answers to decide on.")
    given = form.cleaned_data
    decide, done = decisions.DECISIONS[given["decision"]], DONE[given["decision"]]
    pks = list(answers.filter(pk__in=given["answers"]).values_list("pk", flat=True))
    shown = {pk: request.POST.get(f"version-{pk}", "") for pk in pks}
    try:
        count = decisions.decide_each(decide, pks, given["reason"], request.user, shown)
    except decisions.Amended as refusal:
        request.session["amended"] = refusal.pks
        raise
    if count:
        messages.success(request, f"{count} answer{pluralize(count, ' was,s were')} {done}.")
    if left := len(set(given["answers"])) - count:
        raise InputError(f"{quantity(left, 'answer')} had been decided already, or deleted.")


@project_view(REQUESTERS)
def reports(request: ProjectRequest) -> HttpResponse:
    rows = queue.open_reports(request.project)
    rows = rows.select_related("assignment__clip__speaker", "assignment__transcriber")
    page = paged(request, rows)
    context = {
        "page": page,
        "of_speakers": {one.assignment.clip for one in page if one.problem in Report.OF_SPEAKERS},
        "speakers": speakers_heard(request.project),
    }
    return render(request, "review/reports.html", context)


@project_view(REQUESTERS)
@require_POST
def settle(request: ProjectRequest, pk: int) -> HttpResponse:
    clip = get_object_or_404(request.project.clips, pk=pk)
    if "give" in request.POST:
        with showing_refusal(request):
            give_clips_to([clip], request.POST.get("speaker"))
            settle_reports(clip, withdraw=False, by=request.user)
            messages.success(request, f"{clip} is given to {clip.speaker or 'nobody'}.")
        return redirect("reports", request.project.slug)
    withdraw = "withdraw" in request.POST
    settle_reports(clip, withdraw=withdraw, by=request.user)
    messages.success(request, f"{clip} {'is no longer offered' if withdraw else 'stays on offer'}.")
    return redirect("reports", request.project.slug)
