"""The page of a project's speech models."""

from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crowdscribe.apps.accounts.access import READERS, ProjectRequest, project_view
from crowdscribe.apps.common.pages import bound
from crowdscribe.apps.corpus.forms import ModelUploadForm
from crowdscribe.apps.corpus.speech_models import choice
from crowdscribe.apps.corpus.speech_models.archives import add_model, model_download, remove_model


@project_view(READERS)
def models(request: ProjectRequest) -> HttpResponse:
    project = request.project
    form = ModelUploadForm(project, bound(request), request.FILES or None)
    if form.is_valid():
        add_model(project, form.cleaned_data["archive"], form.cleaned_data["language"])
        return redirect("models", project.slug)
    every = choice.models_of(project).select_related("job")
    bases = list(every.filter(adapted=False))
    in_use = choice.base_models(project)
    context = {
        "form": form,
        "at_work": every.filter(at_work=True),
        "bases": [
            (base, base.parts and choice.files_of(base) in in_use.values()) for base in bases
        ],
        "bundled_in_use": in_use["en"] == choice.BUNDLED,
        "lacking": [language for language in project.languages if language not in in_use],
        "busy": any(base.job and base.job.unfinished for base in bases),
    }
    return render(request, "corpus/models.html", context)


@project_view(READERS)
def download(request: ProjectRequest, pk: int) -> FileResponse:
    stored = get_object_or_404(request.project.speech_models, pk=pk, parts__isnull=False)
    return model_download(stored)


@project_view(READERS)
@require_POST
def put_to_work(request: ProjectRequest, pk: int) -> HttpResponse:
    stored = get_object_or_404(request.project.speech_models, pk=pk, adapted=True)
    at_work = "stop" not in request.POST
    choice.set_at_work(stored, at_work)
    working = "This model" if at_work else "The base model"
    messages.success(request, f"{working} now scores the answers, which are being scored again.")
    return redirect("models", request.project.slug)


@project_view(READERS)
@require_POST
def remove(request: ProjectRequest, pk: int) -> HttpResponse:
    stored = get_object_or_404(request.project.speech_models, pk=pk, adapted=False)
    remove_model(stored)
    return redirect("models", request.project.slug)
