"""A requester's pages for batches."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crowdscribe.apps.accounts.access import READERS, REQUESTERS, ProjectRequest, project_view
from crowdscribe.apps.common.pages import bound, paged, showing_refusal
from crowdscribe.apps.hits.batches.lifecycle import (
    extend,
    set_audience,
    set_scatter,
    set_state,
    unlaunched,
)
from crowdscribe.apps.hits.batches.progress import progress_of
from crowdscribe.apps.hits.models import Batch
from crowdscribe.apps.hits.settings_form import WorkSettingsForm


@project_view(READERS)
def batches(request: ProjectRequest) -> HttpResponse:
    page = paged(request, request.project.batches.order_by("-pk"))
    progress = progress_of(list(page))
    context = {
        "page": page,
        "progress": progress,
        "busy": not all(batch.complete for batch in progress),
        "unlaunched": unlaunched(request.project).count(),
    }
    return render(request, "hits/batches.html", context)


class ChangeForm(forms.Form):
    state = forms.ChoiceField(choices=Batch.State.choices, required=False)
    audience = forms.ChoiceField(choices=Batch.Audience.choices, required=False)
    scatter = forms.ChoiceField(choices=Batch.Scatter.choices, required=False)
    scatter_share = forms.IntegerField(required=False)
    most = forms.IntegerField(required=False)


@project_view(REQUESTERS)
@require_POST
def change_batch(request: ProjectRequest, pk: int) -> HttpResponse:
    batch = get_object_or_404(request.project.batches, pk=pk)
    form = ChangeForm(request.POST)
    form.full_clean()
    with showing_refusal(request):
        if state := form.cleaned_data.get("state"):
            set_state(batch, Batch.State(state), request.user)
        elif audience := form.cleaned_data.get("audience"):
            set_audience(batch, Batch.Audience(audience), request.user)
            messages.success(request, f"Who may take it: {batch.get_audience_display().lower()}.")
        elif scatter := form.cleaned_data.get("scatter"):
            share = form.cleaned_data.get("scatter_share") or 0
            set_scatter(batch, Batch.Scatter(scatter), share, request.user)
            messages.success(request, f"It is scattered {batch.get_scatter_display().lower()}.")
        else:
            extend(batch, form.cleaned_data.get("most") or 0, request.user)
            messages.success(request, f"A clip now gets up to {batch.most_per_hit} answers.")
    return redirect(batch)


@project_view(REQUESTERS)
def work_settings(request: ProjectRequest) -> HttpResponse:
    form = WorkSettingsForm(request.project, bound(request))
    if form.is_valid():
        form.save()
        messages.success(request, "Saved.")
        return redirect("work-settings", request.project.slug)
    return render(request, "hits/work_settings.html", {"form": form})
