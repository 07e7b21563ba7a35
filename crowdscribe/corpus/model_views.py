"""The page of a project's speech models."""

from io import BytesIO
from pathlib import Path

from django.contrib import messages
from django.db import transaction
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from crowdscribe.accounts.access import READERS, ProjectRequest, project_view
from crowdscribe.accounts.pages import bound
from crowdscribe.corpus import speech_models, tasks
from crowdscribe.corpus.forms import ModelUploadForm
from crowdscribe.corpus.model_parts import Parts, load, zip_of
from crowdscribe.corpus.uploads import store_upload
from crowdscribe.jobs import lifecycle
from crowdscribe.speech.model import save_model


@project_view(READERS)
def models(request: ProjectRequest) -> HttpResponse:
    project = request.project
    form = ModelUploadForm(project, bound(request), request.FILES or None)
    if form.is_valid():
        archive = form.cleaned_data["archive"]
        upload = store_upload(project, "uploads", archive)
        with transaction.atomic():
            stored = project.speech_models.create(
                name=archive.name, language=form.cleaned_data["language"]
            )
            stored.job = tasks.check_model(model_id=stored.pk, upload=upload).enqueue(project)
            stored.save()
        return redirect("models", project.slug)
    every = speech_models.models_of(project).select_related("job")
    bases = list(every.filter(adapted=False))
    in_use = speech_models.base_models(project)
    context = {
        "form": form,
        "at_work": every.filter(at_work=True),
        "bases": [(base, base.parts and Parts(*base.parts) in in_use.values()) for base in bases],
        "bundled_in_use": in_use["en"] == speech_models.BUNDLED,
        "lacking": [language for language in project.languages if language not in in_use],
        "busy": any(base.job and base.job.unfinished for base in bases),
    }
    return render(request, "corpus/models.html", context)


@project_view(READERS)
def download(request: ProjectRequest, pk: int) -> FileResponse:
    stored = get_object_or_404(request.project.speech_models, pk=pk, parts__isnull=False)
    model = load(Parts(*stored.parts))

    def fill(folder: Path) -> None:
        save_model(model, folder / "model")
        own_words = (folder / "model" / "language.lm.bin").exists()
        note = render_to_string("corpus/model_note.txt", {"model": stored, "own_words": own_words})
        (folder / "README.txt").write_text(note, encoding="utf-8")

    name = f"{slugify(stored.name) or 'model'}.zip"
    return FileResponse(BytesIO(zip_of(fill)), as_attachment=True, filename=name)


@project_view(READERS)
@require_POST
def put_to_work(request: ProjectRequest, pk: int) -> HttpResponse:
    stored = get_object_or_404(request.project.speech_models, pk=pk, adapted=True)
    at_work = "stop" not in request.POST
    speech_models.set_at_work(stored, at_work)
    working = "This model" if at_work else "The base model"
    messages.success(request, f"{working} now scores the answers, which are being scored again.")
    return redirect("models", request.project.slug)


@project_view(READERS)
@require_POST
@transaction.atomic
def remove(request: ProjectRequest, pk: int) -> HttpResponse:
    stored = get_object_or_404(request.project.speech_models, pk=pk, adapted=False)
    if stored.job:
        lifecycle.cancel(stored.job)
    stored.delete()  # Its files stay, for the experiments that started from it.
    speech_models.announce(stored)
    return redirect("models", request.project.slug)
