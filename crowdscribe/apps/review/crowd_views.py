"""The crowd's statistics, and a page for each transcriber."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crowdscribe.apps.accounts.access import READERS, REQUESTERS, ProjectRequest, project_view
from crowdscribe.apps.common.pages import showing_refusal
from crowdscribe.apps.consensus.store import stored_history
from crowdscribe.apps.hits.batches.qualifications import compare_with_gold
from crowdscribe.apps.hits.care import care_of
from crowdscribe.apps.hits.counted_answers import BLIND
from crowdscribe.apps.hits.models import QUESTIONS, Assignment
from crowdscribe.apps.hits.work.forms import CONFIDENCES, DIFFICULTIES, YES_OR_NO
from crowdscribe.apps.review import decisions, statistics
from crowdscribe.apps.review.anonymity import is_anonymised
from crowdscribe.apps.review.forms import BonusForm
from crowdscribe.apps.review.models import Entry
from crowdscribe.apps.review.pay import ledger
from crowdscribe.apps.review.pay.balances import balances, withdrawn
from crowdscribe.errors import InputError
from crowdscribe.text.metrics.error_rates import error_rate

RESPONSES = {"noise": YES_OR_NO, "difficulty": DIFFICULTIES, "confidence": CONFIDENCES}
NEWEST_GOLD = 200


@project_view(READERS)
def crowd_statistics(request: ProjectRequest) -> HttpResponse:
    found = statistics.statistics(request.project)
    context = {
        "found": found,
        "frequencies": [
            (
                QUESTIONS[name],
                found.responses[name],
                list(zip(RESPONSES[name], shares, strict=True)),
            )
            for name, shares in found.frequencies.items()
        ],
        "correlations": [(QUESTIONS[name], row) for name, row in found.correlations.items()],
        "histograms": [
            (CONFIDENCES[level - 1][1], row) for level, row in found.time_ratios.items()
        ],
        "edges": statistics.RATIO_EDGES,
    }
    return render(request, "review/statistics.html", context)


@project_view(READERS)
def transcriber(request: ProjectRequest, pk: int) -> HttpResponse:
    project = request.project
    person = get_object_or_404(project.transcribers, pk=pk)
    on_gold = person.assignments.filter(BLIND, hit=None, submitted_at__isnull=False)
    on_gold = on_gold.select_related("clip")
    results = [compare_with_gold(answer) for answer in on_gold.order_by("-pk")[:NEWEST_GOLD]]
    errors, words = sum(one.errors for one in results), sum(one.words for one in results)
    statuses = person.assignments.values_list("status").annotate(Count("pk")).order_by("status")
    context = {
        "person": person,
        "skill": stored_history(project).skill(person.name),
        "care": care_of(person),
        "statuses": [(Assignment.Status(status).label, count) for status, count in statuses],
        "curve": [(at, 100 * score) for at, score in statistics.reliability_over_time(person)],
        "gold_clips": len(results),
        "gold_wer": error_rate(errors, words) if results else None,
        "balance": balances(project, pk)[pk],
        "extras": person.ledger.exclude(kind=Entry.Kind.REWARD).order_by("-pk"),
        "withdrawn": withdrawn(person.ledger.all()),
        "anonymised": is_anonymised(pk),
        "bonus_form": BonusForm(),
    }
    return render(request, "review/transcriber.html", context)


@project_view(REQUESTERS)
@require_POST
def block(request: ProjectRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(request.project.transcribers, pk=pk)
    with showing_refusal(request):
        decisions.set_blocked(person, "unblock" not in request.POST, request.user)
    return redirect("transcriber", request.project.slug, pk)


@project_view(REQUESTERS)
@require_POST
def bonus(request: ProjectRequest, pk: int) -> HttpResponse:
    person, form = get_object_or_404(request.project.transcribers, pk=pk), BonusForm(request.POST)
    with showing_refusal(request):
        if not form.is_valid():
            name, errors = next(iter(form.errors.items()))
            raise InputError(f"{form[name].label}: {errors[0]}")
        ledger.give_bonus(person, by=request.user, **form.cleaned_data)
        messages.success(request, "The bonus is in the ledger, and goes into the next payout.")
    return redirect("transcriber", request.project.slug, pk)
