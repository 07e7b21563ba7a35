"""The page of a project's speech models."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crowdscribe.apps.accounts.access import READERS, REQUESTERS, ProjectRequest, project_view
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.pages import bound, showing_refusal
from crowdscribe.apps.corpus.drafts import choice as drafting
from crowdscribe.apps.corpus.drafts import redrafting
from crowdscribe.apps.corpus.forms import ModelUploadForm
from crowdscribe.apps.corpus.speech_models import choice
from crowdscribe.apps.corpus.speech_models.archives import add_model, model_download, remove_model
from crowdscribe.engines.registry import SPHINX


@project_view(READERS)
def models(request: ProjectRequest) -> HttpResponse:
    project = request.project
    form = ModelUploadForm(project, bound(request), request.FILES or None)
    if form.is_valid():
        add_model(project, form.cleaned_data["archive"], form.cleaned_data["language"])
        return redirect("models", project.slug)
    every = choice.models_of(project).select_related("job")
    bases = list(every.filter(adapted=False, neural=False))
    in_use = choice.base_models(project)
    context = {
        "form": form,
        "drafting": [_drafting(project, language) for language in project.languages],
        "neural": every.filter(neural=True, adapted=False),
        "at_work": every.filter(at_work=True, neural=False),
        "bases": [
            (base, base.parts and choice.files_of(base) in in_use.values()) for base in bases
        ],
        "bundled_in_use": in_use["en"] == choice.BUNDLED,
        "lacking": [language for language in project.languages if language not in in_use],
        "busy": any(base.job and base.job.unfinished for base in bases),
    }
    return render(request, "corpus/models.html", context)


def _drafting(project: Project, language: str) -> dict[str, object]:
    name = drafting.chosen_name(project, language)
    return {
        "language": language,
        "drafter": drafting.drafter_for(project, language),
        "tuned": drafting.tuned_at_work(project, language),
        "default": drafting.default_drafter(project, language),
        "sphinx": drafting.sphinx_drafter(project, language),
        "chosen": "hub" if "/" in name else name,
        "hub_name": name if "/" in name else "",
    }


@project_view(REQUESTERS)
@require_POST
def choose_drafter(request: ProjectRequest) -> HttpResponse:
    name = request.POST.get("name", "")
    if name == "hub":
        name = request.POST.get("hub_name", "").strip()
    with showing_refusal(request):
        drafting.choose(request.project, request.POST.get("language", ""), name, request.user)
        messages.success(request, "Saved. Recordings keep their drafts until you draft them again.")
    return redirect("models", request.project.slug)


@project_view(READERS)
def download(request: ProjectRequest, pk: int) -> HttpResponseBase:
    stored = get_object_or_404(request.project.speech_models, pk=pk, parts__isnull=False)
    with showing_refusal(request):
        return model_download(stored)
    return redirect("models", request.project.slug)


@project_view(READERS)
@require_POST
def put_to_work(request: ProjectRequest, pk: int) -> HttpResponse:
    stored = get_object_or_404(request.project.speech_models, pk=pk, adapted=True)
    at_work = "stop" not in request.POST
    redrafts = redrafting.put_to_work(stored, at_work)
    working = "This model" if at_work else "The base model"
    if redrafts:
        messages.success(request, f"{working} is at work, and drafts the unchecked clips again.")
        return redirect("project", request.project.slug)
    if stored.neural:
        if at_work:
            messages.warning(request, "It will draft once a neural model is chosen for drafting.")
        return redirect("models", request.project.slug)
    messages.success(request, f"{working} now scores the answers, which are being scored again.")
    if at_work and drafting.chosen_name(request.project, stored.language) == SPHINX:
        messages.warning(
            request,
            "It also drafts new recordings. A neural model usually drafts far better, "
            "and a requester can choose one here.",
        )
    return redirect("models", request.project.slug)


@project_view(READERS)
@require_POST
def remove(request: ProjectRequest, pk: int) -> HttpResponse:
    stored = get_object_or_404(request.project.speech_models, pk=pk, adapted=False)
    remove_model(stored)
    return redirect("models", request.project.slug)
