"""Speech models in and out as ZIPs: the rules that the page and the API share."""

from io import BytesIO
from pathlib import Path
from uuid import uuid4

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.http import FileResponse
from django.template.loader import render_to_string
from django.utils.text import slugify

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.models import MAX_NAME, StoredModel
from crowdscribe.apps.corpus.signals import model_leaving
from crowdscribe.apps.corpus.speech_models import choice
from crowdscribe.apps.corpus.speech_models.stored_files import load, zip_of
from crowdscribe.apps.corpus.tasks import check_model
from crowdscribe.apps.jobs import lifecycle


def add_model(project: Project, archive: UploadedFile, language: str) -> StoredModel:
    """The model serves its language once a job has checked it."""
    # Not named by content: each upload is deleted after its own check.
    upload = default_storage.save(project.file_name("uploads", uuid4().hex), archive)
    with transaction.atomic():
        name = (archive.name or "model.zip")[:MAX_NAME]
        stored = project.speech_models.create(name=name, language=language)
        stored.job = check_model(model_id=stored.pk, upload=upload).enqueue(project)
        stored.save()
    return stored


def model_download(stored: StoredModel) -> FileResponse:
    model_leaving.send(StoredModel, model=stored)
    name = f"{slugify(stored.name) or 'model'}.zip"
    if stored.neural:  # Streamed, since it may run to gigabytes.
        kept = choice.files_of(stored)
        archive = default_storage.open(kept.changes or kept.base)
        return FileResponse(archive, as_attachment=True, filename=name)
    model = load(choice.files_of(stored))

    def fill(folder: Path) -> None:
        model.save(folder / "model")
        files = [path.name for path in (folder / "model").iterdir()]
        note = render_to_string("corpus/model_note.txt", {"model": stored, "files": files})
        (folder / "README.txt").write_text(note, encoding="utf-8")

    return FileResponse(BytesIO(zip_of(fill)), as_attachment=True, filename=name)


@transaction.atomic
def remove_model(stored: StoredModel) -> None:
    """A checked model's files stay, for the experiments that started from it."""
    if stored.job:
        lifecycle.cancel(stored.job)
        default_storage.delete(stored.job.arguments["upload"])
    stored.delete()
    choice.announce(stored)
