from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Avg, Count, Func, IntegerField, OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crowdscribe.apps.accounts.access import READERS, REQUESTERS, ProjectRequest, project_view
from crowdscribe.apps.accounts.forms import ProjectForm
from crowdscribe.apps.common.pages import PAGE_SIZE, bound, paged
from crowdscribe.apps.consensus import display
from crowdscribe.apps.consensus.forms import FusionSettingsForm, GoldForm, save_settings
from crowdscribe.apps.consensus.models import Consensus, FusionSettings
from crowdscribe.apps.consensus.store import stored_history
from crowdscribe.apps.consensus.tasks import latest_refresh
from crowdscribe.apps.corpus.gold import set_gold
from crowdscribe.apps.hits.batches.progress import progress_of
from crowdscribe.apps.hits.care import cares
from crowdscribe.apps.hits.counted_answers import clips_in_hand
from crowdscribe.apps.hits.models import COUNTED, UNANSWERED, Assignment

MOST_SHOWN = 100  # A gold clip may have been typed by everyone.


@project_view(READERS)
def clips(request: ProjectRequest) -> HttpResponse:
    project, asked = request.project, request.GET
    rows = display.find_clips(
        project, asked.get("q", ""), asked.get("order", ""), asked.get("only", "")
    )
    recording = None
    if asked.get("recording"):
        recording = get_object_or_404(project.recordings, name=asked["recording"])
        rows = rows.filter(recording=recording)
    ids = rows.values_list("pk", flat=True)  # Sorting whole rows is slow.
    # A search reads every transcript, so it runs once, and not again for the count.
    found = Paginator(list(ids) if asked.get("q") else ids, PAGE_SIZE)
    page = found.get_page(asked.get("page"))
    whole = project.clips.select_related("consensus", "draft", "speaker").in_bulk(list(page))
    context = {
        "page": page,
        "rows": [
            (
                clip,
                display.marked_words(clip.consensus) if hasattr(clip, "consensus") else [],
            )
            for pk in page
            if (clip := whole.get(pk))
        ],
        "recording": recording,
        "in_hand": clips_in_hand(request.user),
        "has_clips": project.clips.exists(),
        "has_consensus": Consensus.objects.filter(clip__project=project).exists(),
        "has_machine_text": project.clips.filter(draft__isnull=False).exists(),
        "refresh": latest_refresh(project),
    }
    return render(request, "consensus/clips.html", context)


@project_view(READERS)
def clip(request: ProjectRequest, pk: int) -> HttpResponse:
    every = request.project.clips
    clip = get_object_or_404(every.select_related("recording", "speaker", "draft"), pk=pk)
    stored = Consensus.objects.filter(clip=clip).first()
    consensus = stored.whole() if stored else None
    scores = display.scores_by_worker(consensus) if consensus else {}
    answers = clip.assignments.exclude(status__in=UNANSWERED).select_related("transcriber")
    context = {
        "clip": clip,
        "in_hand": pk in clips_in_hand(request.user),
        "consensus": stored,
        "words": display.marked_words(stored) if stored else [],
        "lines": display.alignment_lines(consensus) if consensus and consensus.used else [],
        "answers": [
            (a, scores.get(a.transcriber.name))
            for a in answers.order_by("-purpose", "pk")[:MOST_SHOWN]
        ],
        "hit": clip.hits.last(),
        "gold_form": GoldForm(initial={"gold": clip.gold}),
        "previous": every.filter(pk__lt=pk, replaced=False).order_by("pk").last(),
        "next": every.filter(pk__gt=pk, replaced=False).order_by("pk").first(),
    }
    return render(request, "consensus/clip.html", context)


@project_view(REQUESTERS)
@require_POST
def edit_gold(request: ProjectRequest, pk: int) -> HttpResponse:
    clip = get_object_or_404(request.project.clips, pk=pk)
    form = GoldForm(request.POST)
    if form.is_valid():
        set_gold(clip, form.cleaned_data["gold"] or None)
        messages.success(request, "The gold was saved.")
    else:
        messages.error(request, str(form.errors["gold"][0]))
    return redirect("clip", request.project.slug, pk)


@project_view(READERS)
def batch(request: ProjectRequest, pk: int) -> HttpResponse:
    batch = get_object_or_404(request.project.batches, pk=pk)
    [progress] = progress_of([batch])
    quality = Consensus.objects.filter(clip__hits__batch=batch, used__gt=0).aggregate(
        fused=Count("pk"), expected_wer=Avg("expected_wer")
    )
    spread = batch.hits.values_list("answered").annotate(Count("pk")).order_by("answered")
    context = {
        "batch": batch,
        "progress": progress,
        "spread": [(f"{answers} answer{'s' * (answers != 1)}", hits) for answers, hits in spread],
        "busy": quality["fused"] < progress.hits or not progress.complete,
        **quality,
    }
    return render(request, "consensus/batch.html", context)


@project_view(READERS)
def transcribers(request: ProjectRequest) -> HttpResponse:
    # A subquery is served by an index alone; a join would read every answer, twice.
    own = Assignment.objects.filter(transcriber=OuterRef("pk"), status__in=COUNTED)
    count = own.values(count=Func("transcriber", function="COUNT", output_field=IntegerField()))
    rows = request.project.transcribers.annotate(answers=Subquery(count))
    page = paged(request, rows.order_by("-answers", "name"))
    history = stored_history(request.project)
    care = cares(row.pk for row in page)
    context = {
        "page": page,
        "shows_care": bool(care),
        "rows": [
            (row, history.skill(row.name), history.workers.get(row.name), care[row.pk])
            for row in page
        ],
    }
    return render(request, "consensus/transcribers.html", context)


@project_view(REQUESTERS)
def settings(request: ProjectRequest) -> HttpResponse:
    project = request.project
    project_form = ProjectForm(bound(request), instance=project)
    fusion_form = FusionSettingsForm(bound(request), instance=FusionSettings.of(project))
    if project_form.is_valid() and fusion_form.is_valid():
        save_settings(project_form, fusion_form)
        messages.success(request, "Saved. Every consensus is being computed again.")
        return redirect("settings", project.slug)
    context = {"project_form": project_form, "fusion_form": fusion_form}
    return render(request, "consensus/settings.html", context)
