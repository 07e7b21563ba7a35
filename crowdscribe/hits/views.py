"""A requester's pages for batches."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from crowdscribe.accounts.access import READERS, REQUESTERS, ProjectRequest, project_view
from crowdscribe.accounts.models import Role
from crowdscribe.accounts.pages import bound, paged, showing_refusal
from crowdscribe.hits.batch_form import BatchForm
from crowdscribe.hits.batches import launch, progress_of, unlaunched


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


@project_view(REQUESTERS)
def new_batch(request: ProjectRequest) -> HttpResponse:
    project = request.project
    form = BatchForm(project, bound(request))
    quote = form.quote() if form.is_valid() else None
    if quote and "agreed" in request.POST:
        if request.POST["agreed"] == quote.terms:
            with showing_refusal(request):
                return redirect(launch(form.instance, quote.clip_ids))
        else:
            messages.warning(request, "The cost has changed since it was shown. Check it again.")
    context = {
        "form": form,
        "quote": quote,
        "has_clips": form.clips.exists(),
        "typists": project.memberships.exclude(role=Role.RESEARCHER).count(),
    }
    return render(request, "hits/new_batch.html", context)
