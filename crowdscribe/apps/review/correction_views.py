"""Correcting clips one by one, the least confident first."""

from dataclasses import asdict

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from crowdscribe.apps.accounts.access import REQUESTERS, ProjectRequest, project_view
from crowdscribe.apps.common.pages import showing_refusal
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.hits.counted_answers import clips_in_hand
from crowdscribe.apps.review import corrections


@project_view(REQUESTERS)
def start(request: ProjectRequest) -> HttpResponse:
    if first := corrections.uncorrected(request.project).values_list("pk", flat=True).first():
        return redirect("correct-clip", request.project.slug, first)
    done = Consensus.objects.filter(clip__project=request.project).exists()
    return render(request, "review/nothing_to_correct.html", {"done": done})


@project_view(REQUESTERS)
def correct(request: ProjectRequest, pk: int) -> HttpResponse:
    slug = request.project.slug
    rows = Consensus.objects.filter(clip__project=request.project).select_related("clip")
    stored = get_object_or_404(rows, pk=pk)
    if pk in clips_in_hand(request.user):
        return redirect("clip", slug, pk)
    left = corrections.uncorrected(request.project)
    fused = stored.standing()
    surer = Q(confidence__gt=fused.confidence) | Q(confidence=fused.confidence, pk__gt=pk)
    following = (
        left.filter(surer, confidence__gte=fused.confidence).values_list("pk", flat=True).first()
    )
    if "undo" in request.POST:
        corrections.undo_correction(stored.clip, request.user)
        messages.success(request, "The clip has its fused text again.")
        return redirect("clip", slug, pk)
    # One stray key on a selected text would else make "nothing is spoken" final.
    emptied = "text" in request.POST and not request.POST["text"].strip() and bool(stored.readable)
    if "text" in request.POST and not (emptied and "empty" not in request.POST):
        with showing_refusal(request):
            corrections.correct(stored.clip, request.POST["text"], request.user)
            return (
                redirect("correct-clip", slug, following)
                if following
                else redirect("correct", slug)
            )
    context = {
        "clip": stored.clip,
        "consensus": stored,
        "text": stored.readable if emptied else request.POST.get("text", stored.readable),
        "emptied": emptied,
        "doubts": [] if stored.corrected else [asdict(one) for one in corrections.doubts(fused)],
        "answers": stored.clip.assignments.filter(status__in=["submitted", "approved"])[:25],
        "left": left.count(),
        "following": following,
    }
    return render(request, "review/correct.html", context)
